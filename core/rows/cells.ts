// A value comes from the database as NULL, as a double, or as text behind a tag, so that no driver rounds or converts it:
// `j` JSON, `t` text, `b` bytes in hex. `T` and `B` are the start of a value that is too long for the grid.
import { base64, hex } from '@scure/base';
import { isSafeNumber } from 'lossless-json';
import type { Key, Scalar } from '../api/view.ts';
import type { ResultRow } from './dialect.ts';
import type { Column, ColumnKind } from './table.ts';
import { utcTime } from './times.ts';

type Cell = ResultRow[number];

const base64OfHex = (text: string) => base64.encode(hex.decode(text));

function isJson(text: string) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** For the kinds that PostgreSQL's own JSON spells otherwise than a document does. Their JSON holds no numbers. */
function respell(json: string, kind: ColumnKind) {
  const convert = (text: string) => (kind === 'time' ? (utcTime(text) ?? text) : base64OfHex(text.slice(2)));
  return JSON.stringify(JSON.parse(json, (_, value: unknown) => (typeof value === 'string' ? convert(value) : value)));
}

function jsonOfCell({ kind, itemKind = kind }: Column, cell: Cell = null): string {
  if (typeof cell !== 'string') return JSON.stringify(cell);
  const text = cell.slice(1);
  switch (cell[0]) {
    case 'j':
      if (kind === 'boolean' && (text === '0' || text === '1')) return String(text === '1');
      return (itemKind === 'time' || itemKind === 'bytes') && text.includes('"') ? respell(text, itemKind) : text;
    case 't':
      if (kind === 'json' && isJson(text)) return text;
      return JSON.stringify(kind === 'time' ? (utcTime(text) ?? text) : text);
    case 'T':
      return JSON.stringify(text);
    default:
      return JSON.stringify(base64OfHex(text));
  }
}

/** The one way in which a row becomes JSON, for the grid and for a send. */
export const jsonOfRow = (columns: Column[], cells: ResultRow) =>
  `{${columns.map((column, index) => `${JSON.stringify(column.name)}:${jsonOfCell(column, cells[index])}`).join(',')}}`;

export const isCut = (cell: Cell = null) => typeof cell === 'string' && /^[TB]/.test(cell);

/** As it is stored, so that it finds its row again. A number that a double would round is given as its digits. */
function keyPartOf(cell: string | number): Scalar {
  if (typeof cell === 'number') return cell;
  const text = cell.slice(1);
  if (cell[0] !== 'j') return cell[0] === 'b' ? base64OfHex(text) : text;
  const value: unknown = JSON.parse(text);
  if (typeof value === 'number') return isSafeNumber(text) ? value : text;
  return typeof value === 'string' || typeof value === 'boolean' ? value : text;
}

/** Null if the table has no key, or if a part of this one is NULL, which SQLite allows. */
export function keyOf(cells: ResultRow): Key | null {
  const parts = cells.filter((cell) => cell !== null).map(keyPartOf);
  if (parts.length < cells.length) return null;
  return parts.length > 1 ? parts : (parts[0] ?? null);
}
