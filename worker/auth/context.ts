import type { Actor, AuditEntryView } from '../../core/api/audit.ts';
import type { settingsDb } from '../database.ts';
import type { Background, Env } from '../env.ts';
import type { Principal } from './principal.ts';

/** What a handler knows better than the router. */
export interface AuditNote {
  actor?: Actor;
  /** Whose logs get the entry. With none, there is no entry. */
  organizationIds?: string[];
  workspaceId?: string;
  target?: AuditEntryView['target'];
  /** Never a secret. */
  detail?: string;
}

/** What every handler is given. */
export interface RequestContext {
  env: Env;
  db: ReturnType<typeof settingsDb>;
  background: Background;
  request: Request;
  requestId: string;
  /** The origin of webhook URLs. */
  origin: string;
  now: number;
  /** The `{id}` in the path. */
  id: string;
  /** The router writes the audit entry. A handler may fill in what only it knows. */
  audit: AuditNote;
}

/** What a handler is given unless its operation is public. */
export interface PrincipalContext extends RequestContext {
  principal: Principal;
}
