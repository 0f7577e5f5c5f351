/* The settings of nnmf, and changes to the server's for a while. */
#pragma once

extern int max_memory_setting, cache_size_setting; /* in kB */

void settings_define(void);

/* The lower of nnmf.threads and nnmf.max_threads. */
int allowed_threads(void);

/* Until the current GUC nest level ends. */
void set_for_now(const char *name, const char *value);

/* Until AtEOXact_GUC(true, the result), values and their text do not depend on the session. */
int fix_text_settings(void);
