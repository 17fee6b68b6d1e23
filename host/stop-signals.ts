/** Ctrl-C, a request to terminate, and the closing of the terminal. */
export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
