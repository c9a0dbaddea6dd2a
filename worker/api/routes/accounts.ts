import type { Operation } from '../operation.ts';
import { auditLogOperations } from './audit-log.ts';
import { invitationOperations } from './invitations.ts';
import { memberOperations } from './members.ts';
import { organizationOperations } from './organizations.ts';
import { passwordOperations } from './passwords.ts';
import { sessionOperations } from './sessions.ts';
import { setupOperations } from './setup.ts';

export const accountOperationsByTag: Record<string, Operation[]> = {
  'First run': setupOperations,
  Account: [...sessionOperations, ...passwordOperations],
  Organizations: organizationOperations,
  Members: [...memberOperations, ...invitationOperations],
  'Audit log': auditLogOperations,
};
