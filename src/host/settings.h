/* The settings of nnmf, and changes to the server's for a while. */
#pragma once

extern int max_memory_setting, cache_size_setting; /* in kB */

void settings_define(void);

/* Returns the lower of nnmf.threads and nnmf.max_threads. */
int allowed_threads(void);

/* Changes one of the server's settings until the current GUC nest level ends. */
void set_for_now(const char *name, const char *value);

/*
 * Pins the settings that decide how values are read from text and written to it, so that a model
 * does not depend on the session. Pass the result to AtEOXact_GUC(true, …) to undo that.
 */
int fix_text_settings(void);
