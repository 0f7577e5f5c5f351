/*
 * Until the library loads, a setting is a placeholder that any client's start-up option overwrites.
 * The server then rejects that value, but falls back on the built-in default.
 */
#pragma once

/* Applies what the administrator has given the setting, each value with its own priority. */
void restore_configured_value(const char *name);
