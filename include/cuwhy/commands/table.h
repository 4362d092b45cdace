/* The one table of commands, behind dispatch, help and completion. */
#ifndef CUWHY_COMMANDS_TABLE_H
#define CUWHY_COMMANDS_TABLE_H

#include "cuwhy/commands/call.h"

/* What follows a command's name. */
typedef enum {
    TAKES_NOTHING,
    TAKES_TEXT,     /* all the rest, as it is */
    TAKES_WORDS,    /* free text, up to the first key=value */
    TAKES_PROGRAM,  /* files, flags and settings, and after -- a program's arguments */
    TAKES_SETTINGS, /* which edit the launch; perhaps a few words before them */
    TAKES_LAUNCH,   /* settings that describe a new launch */
} Takes;

/* What Tab offers for its words. */
typedef enum {
    OFFER_NOTHING,
    OFFER_GPUS,
    OFFER_KERNELS,
    OFFER_TOPICS,
    OFFER_COMMANDS,
    OFFER_LESSONS,
    OFFER_NAMES,
    OFFER_READ_KERNELS,
    OFFER_FILES
} Offer;

typedef struct Command {
    const char *name, *usage;
    Status (*run)(Call *call);
    Takes takes;
    Offer offer;
    int most_words;
    bool needs_gpu; /* the target is settled before it runs */
    const char *summary, *story;
    const char *own_words; /* for Tab, beside what it offers; each is followed by a space */
} Command;

extern const Command command_table[];
extern const size_t command_count;
/* What a line does that starts with the name of a file. */
extern const Command command_of_file;

/* Ignores case, and knows a few other names, such as exit. NULL if there is none. */
const Command *command_find(const char *name);
/* Whether a line starts with a command that only the debugger has. */
bool command_is_debuggers(const char *text);

/* Shows the verdict on the current launch. Returns whether it is sound. */
bool check_show(Session *session, const char *command);

Status command_check(Call *call);
Status command_file(Call *call);
Status command_edit(Call *call);
Status command_read(Call *call);
Status command_simulate(Call *call);
Status command_debug(Call *call);
Status command_break(Call *call);
Status command_delete(Call *call);
Status command_continue(Call *call);
Status command_next(Call *call);
Status command_step(Call *call);
Status command_finish(Call *call);
Status command_back(Call *call);
Status command_print(Call *call);
Status command_display(Call *call);
Status command_list(Call *call);
Status command_info(Call *call);
Status command_audit(Call *call);
Status command_launches(Call *call);
Status command_launch(Call *call);
Status command_kernel(Call *call);
Status command_let(Call *call);
/* Only sets the names of a let that has words. */
bool let_read(Call *call);
Status command_when(Call *call);
Status command_run(Call *call);
Status command_explain(Call *call);
Status command_fix(Call *call);
Status command_plan(Call *call);
Status command_map(Call *call);
Status command_thread(Call *call);
Status command_occupancy(Call *call);
Status command_compare(Call *call);
Status command_learn(Call *call);
Status command_grade(Call *call);
Status command_doctor(Call *call);
Status doctor_merge(Call *call, int expected);
Status command_selftest(Call *call);
Status command_sweep(Call *call);
Status command_trace(Call *call);
/* The same as trace sync, for a program and its arguments. */
Status trace_built_program(Call *call, const StringList *words);
Status command_gpus(Call *call);
Status command_gpu(Call *call);
Status command_limits(Call *call);
Status command_help(Call *call);
Status command_source(Call *call);
Status command_save(Call *call);
Status command_reset(Call *call);
Status command_clear(Call *call);
Status command_quit(Call *call);
Status command_why(Call *call);
Status command_undo(Call *call);
Status command_mouse(Call *call);

#endif
