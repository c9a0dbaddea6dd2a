/** A page of the manual, for the tests that run its examples. */
export function readPage(markdown: string) {
  const blocks = Array.from(markdown.matchAll(/^```\w+ (\w+) ?(\w*)\n(.*?)\n```$/gms), ([, role, landing, text]) => ({
    role,
    landing,
    text,
  }));

  return {
    body: blocks.find(({ role }) => role === 'body')?.text,

    /** Each block of this role, with the block that shows its outcome. */
    examples: (role: string) =>
      blocks.flatMap((block, index) => (block.role === role ? [{ ...block, outcome: blocks[index + 1] }] : [])),

    /** The cells of every table whose first column has this heading. */
    rows: (heading: string) =>
      markdown
        .split('\n\n')
        .filter((paragraph) => paragraph.split('|')[1]?.trim() === heading)
        .flatMap((table) => table.trim().split('\n').slice(2))
        .map((row) =>
          row
            .split(/(?<!\\)\|/)
            .slice(1, -1)
            .map(cellText),
        ),
  };
}

const cellText = (cell: string) =>
  cell
    .trim()
    .replace(/^`([^`]*)`$/, '$1')
    .replaceAll('\\|', '|');
