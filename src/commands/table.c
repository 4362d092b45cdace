/* The table of commands, in the order of the manual. */
#include "cuwhy/commands/table.h"
#include "cuwhy/model/fillers.h"

#include <strings.h>

const Command command_table[] = {
    {"check", "[SETTINGS]", command_check, TAKES_LAUNCH, OFFER_NOTHING, 0, true,
     "is this launch legal, why, and what does CUDA report?",
     "The settings describe a new launch: what they do not name returns to its default. Alone, or "
     "with only gpu, check judges the current launch again. A line of bare settings edits the "
     "launch instead, and KEY=none unsets one.\n"
     " check grid=64,64 block=32,32,2\n"
     " block=32,8",
     ""},
    {"run", "[FILE] [KERNEL]", command_run, TAKES_SETTINGS, OFFER_KERNELS, 1, true,
     "launch a kernel, and compare with the prediction",
     "The kernel is a sample, or one of your own from a file or a paste. Alone, run takes the "
     "kernel that was read, or else the sample empty. A whole program is built and run under "
     "trace. "
     "On a detected GPU the launch is real, even if it is invalid. On a profile it is simulated on "
     "the CPU. A sample that would outlast timeout is validated and not run; Ctrl-C stops one that "
     "is running.\n"
     " run copy3D grid=8,16,256 block=32,16\n"
     " run empty block=400 regs=162\n"
     " run blur.cu blur",
     ""},
    {"explain", "[TOPIC]", command_explain, TAKES_WORDS, OFFER_TOPICS, WORD_LIMIT, false,
     "the story of a term, a rule, an error or a symptom",
     "Give a rule's name, an error's name, number or text, or a few words about what you see. "
     "Alone, it explains what is wrong with the current launch; explain rules lists the rules.\n"
     " explain invalid configuration argument\n"
     " explain z is always 0",
     "rules glossary "},
    {"why", "[BUFFER[INDEX]]", command_why, TAKES_WORDS, OFFER_NOTHING, WORD_LIMIT, true,
     "the reason for the verdict, or where a value came from",
     "After simulate, why out[17] names the thread and the line that last wrote that element, and "
     "the loads that it was computed from. Ask about one of those to follow it further back. With "
     "a question after it, it works like explain.",
     ""},
    {"fix", "", command_fix, TAKES_SETTINGS, OFFER_NOTHING, 0, true,
     "the nearest launch that works, with code to paste",
     "It removes every error and hazard, does the same work, and becomes the current launch. If "
     "nothing can help, it says what must shrink and which GPUs would take the kernel. After "
     "simulate, it checks the repair against your kernel, and shows it in your own lines.\n"
     " fix grid=64,64 block=32,32,2",
     ""},
    {"plan", "size=SIZE", command_plan, TAKES_SETTINGS, OFFER_NOTHING, 0, true,
     "a good launch for this data",
     "It allows for the kernel's registers and shared memory, and becomes the current launch.\n"
     " plan size=1920,1080 regs=64",
     ""},
    {"map", "[LAYER|BUFFER]", command_map, TAKES_SETTINGS, OFFER_NOTHING, 1, true,
     "a picture of the blocks over the data",
     "It shows the first layer that goes wrong, unless you name one. On the full screen, keys "
     "move, zoom and pick a thread. After simulate, it shows what your kernel did to a buffer.\n"
     " map grid=33,33 block=16,16 size=514,514 guard=off",
     ""},
    {"thread", "BLOCK THREAD", command_thread, TAKES_SETTINGS, OFFER_NOTHING, 8, true,
     "one thread's index arithmetic, warp and lane",
     "BLOCK is its blockIdx and THREAD its threadIdx, each counted from 0. With element, it finds "
     "the thread that takes that element. After simulate, it lists the accesses of a thread, or "
     "the threads that touch an element such as out[12]. In the debugger it moves to that thread; "
     "one index stays in the block, and +1 or -1 counts on.\n"
     " thread element 1000 grid=16 block=256 size=4096\n"
     " thread 32,0 2,0 grid=33,33 block=16,16 size=514,514",
     ""},
    {"occupancy", "", command_occupancy, TAKES_SETTINGS, OFFER_NOTHING, 0, true,
     "what limits the blocks on an SM, with charts", " occupancy block=256 regs=72 smem=16K", ""},
    {"compare", "[GPU]...", command_compare, TAKES_SETTINGS, OFFER_GPUS, WORD_LIMIT, false,
     "this launch on other GPUs, or on every generation",
     " compare t4 a100 rtx4090 block=256 smem=96K optin=96K", ""},
    {"learn", "[LESSON|FILE]", command_learn, TAKES_SETTINGS, OFFER_LESSONS, WORD_LIMIT, false,
     "three short courses, which need no GPU",
     "Alone, it lists the lessons or tells the open one again. A lesson asks for a launch, a "
     "number or code, and any answer that meets its goal passes. In a lesson, hint, answer, edit "
     "and next work alone.\n"
     " learn basics       the first course; learn patterns and learn builtin follow\n"
     " learn next         open the next lesson; a name or a number opens another\n"
     " learn hint         also learn answer, and learn stop\n"
     " learn edit         change a lesson's kernel in $EDITOR; or learn submit FILE\n"
     " learn list         your progress; learn reset forgets it\n"
     " learn export FILE  your answers, to hand in; your name may follow\n"
     " learn FILE         a teacher's own course\n"
     " learn FILE handout FOLDER   that course for students, with no answers",
     "basics builtin patterns "},
    {"grade", "COURSE FILES", command_grade, TAKES_TEXT, OFFER_FILES, WORD_LIMIT, false,
     "mark the work of a class",
     "COURSE is basics, patterns, builtin, or a teacher's file. The other files are the students' "
     ".cu files or their answers from learn export. A folder stands for its files, and may be a "
     "learning platform's download. With student=NAME, all files are one student's. csv=FILE, "
     "junit=FILE and gradescope=FILE also write the marks for a gradebook.\n"
     " grade basics answers/ csv=marks.csv",
     "basics builtin patterns csv= junit= gradescope= student= "},
    {"read", "FILE", command_read, TAKES_WORDS, OFFER_FILES, 1, false,
     "judge code, a log, compiler output or deviceQuery",
     "Unlike a paste, it runs no kernel. It reads CUDA C++, Numba, Triton, CuPy, PyCUDA and "
     "CUDA.jl; errors and logged launches; ptxas -v, cuobjdump and binaries; and other people's "
     "GPUs. The first faulty launch becomes the current one. - is standard input.\n"
     " read blur.cu\n"
     " dim3 b(32, 32, 2); work<<<64, b>>>(p);",
     ""},
    {"audit", "PATH...", command_audit, TAKES_WORDS, OFFER_FILES, WORD_LIMIT, true,
     "check every launch in these files and folders",
     "It prints one line for each launch that is wrong, or that a large size would break, as a "
     "compiler does. A comment such as cuwhy: ignore[grid-limit] on that line, or the line above, "
     "silences that rule there. A file named .cuwhy-ranges holds lines such as heads <= 256.\n"
     " audit src kernels.py gpu=t4\n"
     " sarif=FILE      also write the findings for a code host\n"
     " baseline=FILE   fail only on findings that such a file lacks\n"
     " empty=on        also warn of grids that are 0 for empty input\n"
     " unfollowed=on   list the launches that could not be followed",
     "sarif= baseline= empty= unfollowed= "},
    {"launches", "", command_launches, TAKES_NOTHING, OFFER_NOTHING, 0, true,
     "list the launches that were read",
     "Each has a number for launch, and its verdict with the names as they are now.", ""},
    {"launch", "NUMBER", command_launch, TAKES_WORDS, OFFER_NOTHING, 1, true,
     "make one of those the current launch", "kernel NAME does the same by the name of its kernel.",
     ""},
    {"simulate", "FILE...", command_simulate, TAKES_PROGRAM, OFFER_FILES, WORD_LIMIT, true,
     "run CUDA code with no GPU, and find its faults",
     "It builds the program with nvcc, runs its kernels on the CPU under the target's rules, and "
     "looks for accesses out of bounds, unwritten memory, races, broken barriers, bad pointers and "
     "bad copies. The host's code runs as it is. With no file, it takes what was last read or "
     "pasted. A kernel with no main runs alone: its launch, arguments and lengths come from the "
     "text, the settings and let. against= compares it with a serial function, another kernel or "
     "a .npy file, also at other sizes unless you add vary=none.\n"
     " simulate blur.cu\n"
     " simulate question.txt blur grid=4 block=256\n"
     " simulate blur.cu blur against=blur_serial\n"
     " simulate main.cu io.cpp gpu=t4 timeout=60 nvcc=\"-I include -G\" -- in.pgm",
     "gpu= timeout= nvcc= against= vary=none -- "},
    {"debug", "[FILE]", command_debug, TAKES_PROGRAM, OFFER_FILES, WORD_LIMIT, true,
     "step through a thread of a simulated launch",
     "It takes what simulate takes, and alone it takes the last simulation. It stops at the first "
     "hazard, or else before the first line of the last launch. Then break, continue, next, step, "
     "finish, back, print, display, list and info work as in gdb, also by their first letters, and "
     "Enter repeats a motion. thread moves to another thread. On the full screen, a click on a "
     "line "
     "sets a breakpoint, one on a variable displays it, and one on a thread's value moves there.\n"
     " debug blur.cu\n"
     " debug out[17]  stop where that element was written\n"
     " debug off",
     "off gpu= timeout= nvcc= against= -- "},
    {"break", "LINE", command_break, TAKES_TEXT, OFFER_NOTHING, WORD_LIMIT, false,
     "stop before a line, perhaps only if a condition holds",
     "LINE is a number, FILE:NUMBER or a function, and may be in any kernel that the program "
     "launched.\n"
     " break 12 if row == 3 && sum < 0",
     ""},
    {"delete", "[NUMBER]", command_delete, TAKES_TEXT, OFFER_NOTHING, WORD_LIMIT, false,
     "remove a breakpoint, or all of them", NULL, ""},
    {"continue", "", command_continue, TAKES_WORDS, OFFER_NOTHING, 1, false,
     "go on to the next breakpoint",
     "It looks in this thread first, and then in each later one. A new breakpoint is also found "
     "if it lies behind.",
     ""},
    {"next", "[TIMES]", command_next, TAKES_WORDS, OFFER_NOTHING, 1, false,
     "run this thread's line", NULL, ""},
    {"step", "[TIMES]", command_step, TAKES_WORDS, OFFER_NOTHING, 1, false,
     "the same, but go into the functions that it calls", NULL, ""},
    {"finish", "", command_finish, TAKES_NOTHING, OFFER_NOTHING, 0, false,
     "run to the end of this function", NULL, ""},
    {"back", "[TIMES]", command_back, TAKES_WORDS, OFFER_NOTHING, 1, false,
     "take back a next, or go to the line before", NULL, ""},
    {"print", "EXPRESSION", command_print, TAKES_TEXT, OFFER_NOTHING, WORD_LIMIT, false,
     "the value of an expression of C",
     "It may use the thread's variables, threadIdx and its like, buffers and defines. After a "
     "simulation and without the debugger, it shows what the last launch left.\n"
     " print tile[ty][tx] * 2\n"
     " print out[16]@8  eight elements from out[16] on",
     ""},
    {"display", "EXPRESSION", command_display, TAKES_TEXT, OFFER_NOTHING, WORD_LIMIT, false,
     "at each stop, a value in all threads, or an array",
     "A number is shown for each thread of the block, as it is when that thread gets there. A "
     "thread that is inactive there is dimmed, and has a ~ or only a dot. An array or a pointer is "
     "shown as a table. display none drops both.\n"
     " display sum\n"
     " display tile",
     "none "},
    {"list", "[LINE]", command_list, TAKES_TEXT, OFFER_NOTHING, 1, false,
     "the source around the stop", "B marks a breakpoint, ! a hazard and ? advice.", ""},
    {"info", "[WHAT]", command_info, TAKES_WORDS, OFFER_NOTHING, 1, false,
     "the thread's locals, its stack, or the breakpoints", NULL, "locals stack break "},
    {"edit", "[FILE]", command_edit, TAKES_WORDS, OFFER_FILES, 1, false,
     "change the code in your editor, and try it again",
     "It opens the last file or paste in $VISUAL or $EDITOR. Then it does again what was last done "
     "with that code.",
     ""},
    {"kernel", "[NAME]", command_kernel, TAKES_WORDS, OFFER_READ_KERNELS, WORD_LIMIT, true,
     "use the launch or the resources of a kernel that was read",
     "If code or a log launches it, that launch becomes the current one. Resources from a compiler "
     "stay through check, until they are changed or kernel none drops them. Alone, it lists "
     "the kernels.",
     "none "},
    {"let", "NAME=VALUE", command_let, TAKES_TEXT, OFFER_NAMES, WORD_LIMIT, false,
     "a name for expressions, or for code that was read",
     "Settings keep their expressions, so a new value judges the launch again. Arithmetic is "
     "exact, / truncates, and cdiv rounds up. For a kernel that runs alone, it also gives "
     "arguments, and the lengths and the contents of buffers.\n"
     " let n=1000000\n"
     " let alpha=0.5 out[n]\n"
     " let a[n]=2*i+1 b[n]=random(0,9) c[n]=sorted(random(0,99)) d=input.npy\n"
     " check grid=cdiv(n,256) block=256 size=n",
     ""},
    {"when", "NAME", command_when, TAKES_WORDS, OFFER_NAMES, 1, true,
     "the value of a name at which a launch first breaks",
     " let B=1\n"
     " when B grid=1,1,B*6",
     ""},
    {"doctor", "[memory]", command_doctor, TAKES_TEXT, OFFER_NOTHING, WORD_LIMIT, false,
     "are this machine's GPUs healthy?",
     "It checks the driver, and then verifies real work on each GPU, or on gpu=N. expect=N fails "
     "if there are fewer. doctor memory also tests nearly all free memory. doctor merge FILE makes "
     "one table of many --json records; there expect=N "
     "counts hosts.\n"
     " mpirun sh -c 'cuwhy doctor --json; true' | cuwhy doctor merge -",
     "memory merge expect= gpu= "},
    {"selftest", "", command_selftest, TAKES_TEXT, OFFER_NOTHING, 8, false,
     "do cuwhy's rules match this GPU?",
     "It tries each limit, and then random launches of 100 generated kernels. Each disagreement is "
     "a line to type back.\n"
     " selftest gpu=0 launches=10000 seed=1 csv=launches.csv",
     "launches= seed= csv= gpu= "},
    {"sweep", "[FILE] KERNEL", command_sweep, TAKES_SETTINGS, OFFER_KERNELS, 1, false,
     "which block shape is fastest on this GPU?",
     "The fastest becomes the current launch. With a kernel of your own, only shapes that give the "
     "same results are ranked, and a define may be varied instead.\n"
     " sweep transpose.cu\n"
     " sweep matmul.cu TILE=8,16,32\n"
     " sweep copy3D size=1024,1024,256\n"
     " sweep loopTest size=640,640,640",
     ""},
    {"trace", "-- PROGRAM", command_trace, TAKES_TEXT, OFFER_FILES, WORD_LIMIT, false,
     "which launch failed inside this program, and why?",
     "It runs the program unchanged, and explains each launch that CUDA refuses. A fault shows "
     "only at a later call; sync waits after each launch to name the guilty one. The report goes "
     "to standard error or to log=FILE, which read takes back.\n"
     " trace -- python train.py\n"
     " trace sync log=run.log -- ./app",
     "sync log= -- "},
    {"gpus", "[WORDS]", command_gpus, TAKES_WORDS, OFFER_GPUS, WORD_LIMIT, false,
     "the detected GPUs and the built-in profiles",
     "With words, it lists the built-in cards that they fit.\n"
     " gpus rtx",
     ""},
    {"gpu", "[NAME]", command_gpu, TAKES_WORDS, OFFER_GPUS, WORD_LIMIT, false,
     "choose the target GPU",
     "NAME is a detected device's number, a card, a compute capability, or a file that deviceQuery "
     "or limits --json wrote. A number never falls back to a profile. Alone, it opens the picker "
     "or names the target.\n"
     " gpu RTX 4090\n"
     " gpu sm_86",
     ""},
    {"limits", "[GPU]", command_limits, TAKES_WORDS, OFFER_GPUS, WORD_LIMIT, false,
     "every limit of the target GPU",
     "With a name, it shows that GPU and leaves the target alone. With --json it prints a profile "
     "that gpu=FILE reads on another machine.\n"
     " limits t4",
     ""},
    {"help", "[TOPIC]", command_help, TAKES_WORDS, OFFER_COMMANDS, 1, false,
     "the main commands; also help COMMAND, and help all", NULL,
     "settings keys all launching code values cards hardware teaching other "},
    {"source", "FILE", command_source, TAKES_WORDS, OFFER_FILES, 1, false,
     "run the commands in a file",
     "One command a line; # starts a comment. A bad line is reported, and the rest still runs.",
     ""},
    {"save", "FILE", command_save, TAKES_WORDS, OFFER_FILES, 1, false,
     "write the transcript, or to FILE.svg the last picture",
     "It replaces an earlier transcript or picture, and no other file.", ""},
    {"undo", "", command_undo, TAKES_NOTHING, OFFER_NOTHING, 0, false,
     "take back the last line that changed something",
     "It goes back up to 32 steps. Files and the progress in lessons stay as they are.", ""},
    {"reset", "", command_reset, TAKES_SETTINGS, OFFER_NOTHING, 0, false,
     "forget the launch; the GPU and the names stay", NULL, ""},
    {"mouse", "[on|off]", command_mouse, TAKES_WORDS, OFFER_NOTHING, 1, false,
     "let the terminal have the mouse, to select text",
     "While it is on, most terminals select text if you hold Shift.", "on off "},
    {"clear", "", command_clear, TAKES_NOTHING, OFFER_NOTHING, 0, false, "clear the screen", NULL,
     ""},
    {"quit", "", command_quit, TAKES_NOTHING, OFFER_NOTHING, 0, false,
     "leave; so do Ctrl-D and F10", NULL, ""},
};
const size_t command_count = COUNT_OF(command_table);
const Command command_of_file = {"simulate", "FILE", command_file, TAKES_WORDS, OFFER_FILES,
                                 1,          false,  "",           NULL,        ""};

const Command *command_find(const char *name)
{
    static const char *const others[][2] = {{"exit", "quit"}, {"q", "quit"}, {"?", "help"}};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcasecmp(name, others[i][0]) == 0)
            name = others[i][1];
    for (const Command *command = command_table; command < command_table + command_count; command++)
        if (strcasecmp(name, command->name) == 0)
            return command;
    return NULL;
}

bool command_is_debuggers(const char *text)
{
    Label word;
    text += strspn(text, " ");
    util_format(word.s, sizeof word.s, "%.*s", (int)number_min(strcspn(text, " \r\n"), 16), text);
    return fillers_list_has(" next step finish back continue break delete print display list info ",
                            word.s);
}
