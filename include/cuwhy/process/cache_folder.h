/* The files of cuwhy's XDG cache folder. Any number of copies share them. */
#ifndef CUWHY_PROCESS_CACHE_FOLDER_H
#define CUWHY_PROCESS_CACHE_FOLDER_H

#include "cuwhy/base/text.h"

/* Returns its descriptor; or -1 if it is switched off, cannot be made, or is not the user's alone.
 */
int cache_folder_open(void);

/* Replaces `value` by what was last put under exactly this key, unless that is gone or damaged. */
bool cache_folder_get(int folder, const Text *key, Text *value);

/* Drops what was used least recently, to stay within CUWHY_CACHE_MB. A failure is silent. */
void cache_folder_put(int folder, const Text *key, const Text *value);

/* Appends a file from its start, until `most` bytes or a few more are read. Unlike a mapping, this
 * survives an editor that truncates the file meanwhile. */
void cache_read(int fd, size_t most, Text *text);
void cache_read_path(const char *path, size_t most, Text *text);

/* Continues a hash, which starts as 0. It guards against accidents only. */
uint64_t cache_hash(uint64_t hash, const void *bytes, size_t size);

#endif
