#pragma once

/* Applies what the administrator has given the setting, each value with its own priority. */
void restore_configured_value(const char *name);
