/* The files of a class, grouped by student. */
#ifndef CUWHY_FILES_SUBMISSIONS_H
#define CUWHY_FILES_SUBMISSIONS_H

#include "cuwhy/base/text.h"

enum { SUBMISSION_FILE_LIMIT = 500 };

/* Its texts are interned. */
typedef struct {
    const char *path;
    const char *name; /* as the student gave it */
    int64_t attempt;  /* later ones are greater */
    bool is_link;     /* that lay in a folder, and is not to be followed */
} SubmittedFile;

/* Its texts are interned. */
typedef struct {
    const char *path;         /* of its first file or folder */
    const char *student, *id; /* as a platform or a folder names them; or empty */
    SubmittedFile *files; /* of the last attempt; one more than the limit if there are too many */
    size_t count;
} Submission;

/* A zeroed one is empty. */
typedef struct {
    Submission *items;
    size_t count;
} Submissions;

/* Adds a file, or what a folder holds. With `student`, which is otherwise NULL, all of it is that
 * one's. */
void submissions_add(Submissions *all, const char *word, const char *student);
void submissions_free(Submissions *all);

#endif
