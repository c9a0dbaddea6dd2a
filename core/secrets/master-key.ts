// What the Worker and the command both know about master keys. A sealed value reads `v1.KEY_ID.BASE64`.
import { hex } from '@scure/base';
import { hmac } from './crypto.ts';

/** Tells keys apart without giving them away. */
export const masterKeyId = async (key: string) => hex.encode(await hmac('SHA-256', key, 'postern key id')).slice(0, 8);

export const sealedPrefix = (keyId: string) => `v1.${keyId}.`;

/** Asks the database itself, so that no table can be forgotten. D1 forbids a look at its own `_cf_` tables. */
export const SEALED_TABLES_SQL = `
  SELECT name FROM sqlite_master AS owner
  WHERE CASE WHEN type = 'table' AND name NOT GLOB '_cf_*' AND name NOT GLOB 'sqlite_*'
    THEN EXISTS (SELECT 1 FROM pragma_table_info(owner.name) WHERE name = 'sealed') END
  ORDER BY name`;
