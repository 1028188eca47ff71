import { STATUS_CODES } from 'node:http';

/** The fields of a Kubernetes `Status` object that describe an error. */
export interface Status {
  code: number;
  reason?: string;
  message?: string;
}

/** An error response from the API server, with the server's reason and message. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly status: number;
  /** The `Status` reason, such as Conflict, AlreadyExists, Forbidden or Invalid. */
  readonly reason: string;

  constructor({ code, reason, message }: Status) {
    const phrase = STATUS_CODES[code] ?? 'Unknown';
    super(message || `The API server responded with HTTP ${code} ${phrase}.`);
    this.status = code;
    this.reason = reason || phrase.replaceAll(' ', '');
  }
}

export function parseErrorResponse(code: number, body: string): ApiError {
  try {
    const { reason, message } = JSON.parse(body) as Status;
    return new ApiError({ code, reason, message });
  } catch {
    // Proxies respond with plain text, as does the API server for an unknown path.
    return new ApiError({ code, message: body.trim().slice(0, 500) });
  }
}

export const hasStatus = (error: unknown, ...statuses: number[]): boolean =>
  error instanceof ApiError && statuses.includes(error.status);

/** A `.catch` handler that returns `undefined` for HTTP 404 and rethrows other errors. */
export function ignoreNotFound(error: unknown): undefined {
  if (hasStatus(error, 404)) return undefined;
  throw error;
}
