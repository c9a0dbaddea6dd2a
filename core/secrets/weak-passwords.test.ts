import { expect, test } from 'vitest';
import { isWeakPassword } from './weak-passwords.ts';

const personal = ['Front Desk', 'reception@example.com'];

test.each([
  'password123',
  'P@ssw0rd2030!',
  'ｐａｓｓｗｏｒｄ１２３',
  'passwordpassword',
  'Postern-admin-1',
  '1q2w3e4r5t6y',
  'qwertyuiop1234567',
  'x'.repeat(256),
  ' '.repeat(10),
  'ab12ab12ab12ab12',
  '4815162342',
  'Lighthouse7!',
  'reception@example.com',
  'front desk 2030',
])('%j is weak', (password) => expect(isWeakPassword(password, personal)).toBe(true));

test.each([
  'correct horse battery',
  'a long enough password',
  'vT7#kq2Lm9',
  'umbrellafoxgranite',
  '春の川を渡る白い猫と傘',
])('%j is not', (password) => expect(isWeakPassword(password, personal)).toBe(false));
