const HERE_DOCUMENT = /<<-?\s*['"]?(\w+)['"]?(.*)\n[^]*?^\s*\1$/gm;
const SUBSTITUTION = /\$\(((?:'[^']*'|[^()'])*)\)/;
const TOKEN = /#.*|\d?[<>]+&?\s*[^\s|;&]+|[|;&\n]|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s|;&'"<>\\])+/g;
const LEADING_WORD = /^(\w+=|(export|npx|sudo|exec|if|then|do|while|until|!|\$|\{)$)/;

const unquote = (word: string) =>
  word.replace(/'([^']*)'|"((?:\\.|[^"\\])*)"/g, (_, single, double) => single ?? double.replace(/\\(["\\$])/g, '$1'));

/** The simple commands of a script, as words without their quotes. It reads examples, not every script. */
export function commandsOf(script: string): string[][] {
  const flat = script.replace(HERE_DOCUMENT, '$2').replaceAll('\\\n', ' ');
  const inner = SUBSTITUTION.exec(flat);
  if (inner) return [...commandsOf(inner[1]), ...commandsOf(flat.replace(SUBSTITUTION, '$$VALUE'))];

  const commands: string[][] = [[]];
  for (const [token] of flat.matchAll(TOKEN)) {
    const words = commands.at(-1)!;
    if (/^[|;&\n]$/.test(token)) commands.push([]);
    else if (/^(#|\d?[<>])/.test(token) || (words.length === 0 && LEADING_WORD.test(token))) continue;
    else words.push(unquote(token));
  }
  return commands.filter((words) => words.length > 0);
}
