export const accountLimits = {
  shortestPasswordChars: 10,
  longestPasswordChars: 256,
  sessionDays: 30,
  ownerLinkHours: 24,
  invitationDays: 7,
  resetLinkHours: 24,
  /** Of one organization, waiting to be accepted. */
  invitations: 200,
  /** That one member or key can be limited to. */
  listedWorkspaces: 100,
  auditLogDays: 365,
  /** The span in which the wrong passwords below are counted. */
  signInWindowMinutes: 15,
  /** For one email from one address, or from one browser that has signed in before. */
  wrongPasswordsPerClient: 10,
  wrongPasswordsPerEmail: 50,
  wrongPasswordsPerAddress: 100,
};
