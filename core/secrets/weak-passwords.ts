// Finds the passwords that are guessed first: common words, the account's own name, runs and repeats, with little else.

const COMMON_WORDS = `
  password passwort passw pass wachtwoord motdepasse contrasena senha parola secret admin administrator root user guest
  login letmein welcome changeme change default access master test demo temp hello trustno iloveyou love whatever
  postern webhook cloudflare google github microsoft windows apple samsung facebook computer internet server security
  spring summer autumn winter january february march april june july august september october november december
  monday friday sunday football baseball basketball soccer hockey liverpool chelsea arsenal barcelona manchester united
  dragon monkey shadow sunshine princess superman batman spiderman starwars pokemon minecraft playstation metallica
  michael jennifer jessica jordan charlie daniel alexander christopher christian elizabeth thomas robert michelle
  chocolate butterfly strawberry cookie cheese flower angel baby freedom forever friend family happy lucky money
  hunter killer mustang tiger qwerty azerty`
  .trim()
  .split(/\s+/);

/** The alphabet, the digits, and ways across a keyboard. */
const RUNS = [
  'abcdefghijklmnopqrstuvwxyz',
  '012345678901234567890',
  '!@#$%^&*()',
  'qwertyuiopasdfghjklzxcvbnm',
  'qwertzuiop',
  'azertyuiop',
  '1q2w3e4r5t6y7u8i9o0p',
  'q1w2e3r4t5y6u7i8o9p0',
  'a1b2c3d4e5f6',
  '1a2b3c4d5e6f',
  '1qaz2wsx3edc4rfv5tgb6yhn',
  'zaq12wsxcde34rfv',
  'qazwsxedcrfvtgbyhn',
  'qweasdzxc',
  '147258369',
  '7894561230',
].flatMap((run) => [run, run.split('').toReversed().join('')]);

const LOOKALIKES: Record<string, string> = {
  0: 'o',
  1: 'i',
  '!': 'i',
  3: 'e',
  4: 'a',
  '@': 'a',
  5: 's',
  $: 's',
  7: 't',
};
const asLetters = (text: string) => text.replace(/./g, (character) => LOOKALIKES[character] ?? character);

/** A number, or what may be one word with a short ending. This stands in for a dictionary. */
const NUMBER_OR_WORD = /^(\d{1,15}|[a-z]{1,14}[\d!.?*#@$]{0,4})$/;

const SHORTEST_PATTERN = 3;

/** A password of up to this many parts is weak. A part is one pattern, or one character outside any. */
const MOST_WEAK_PARTS = 5;

/** The length of the longest pattern that starts at `start`, or else 1. */
function partLength(password: string, start: number, words: string[]) {
  const rest = password.slice(start);
  let copied = 0;
  for (; copied < rest.length; copied++) {
    const part = rest.slice(0, copied + 1);
    if (password.indexOf(part) === start && !RUNS.some((run) => run.includes(part))) break;
  }
  const letters = asLetters(rest);
  const lengths = [copied, ...words.filter((word) => letters.startsWith(word)).map(({ length }) => length)];
  const year = /^(19|20)\d\d/.test(rest) ? 4 : 0;
  return Math.max(1, year, ...lengths.filter((length) => length >= SHORTEST_PATTERN));
}

const lowered = (text: string) => text.normalize('NFKC').toLowerCase();

/** `personal` is what a stranger may know about the account, such as its name and email. */
export function isWeakPassword(password: string, personal: string[]) {
  const text = lowered(password);
  // Capitals inside the word make it much harder to guess.
  if (NUMBER_OR_WORD.test(text) && !/[a-z][A-Z]/.test(password)) return true;
  const own = personal.map(lowered).flatMap((each) => [each, ...each.split(/[^\p{L}\p{N}]+/u)]);
  const words = [...COMMON_WORDS, ...own.map(asLetters)];
  let end = 0;
  for (let parts = 0; parts < MOST_WEAK_PARTS && end < text.length; parts++) end += partLength(text, end, words);
  return end >= text.length;
}
