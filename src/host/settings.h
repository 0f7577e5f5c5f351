/* The settings nnmf.threads and nnmf.max_memory, and changes to the server's for a while. */
#pragma once

extern int threads_setting;
extern int max_memory_setting; /* in kB */

void settings_define(void);

/* Until the current GUC nest level ends. */
void set_for_now(const char *name, const char *value);

/* Until AtEOXact_GUC(true, the result), values and their text do not depend on the session. */
int fix_text_settings(void);
