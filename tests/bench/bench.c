/* Measures cuwhy as a user meets it: as a process, through a pipe, and through a terminal. */
#include "cuwhy/base/util.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SAMPLES = 201 };

typedef struct {
    double seconds, megabytes;
    int status;
} Cost;

static const char *program;
static bool all_met = true;

static void report(const char *what, double value, const char *unit, char sign, double target)
{
    const bool met = sign == '<' ? value < target : value > target;
    printf("%-44s %9.*f %-9s target %c %-6g %s\n", what, value < 100 ? 2 : 0, value, unit, sign,
           target, met ? "met" : "MISSED");
    all_met &= met;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
    return values[count / 2];
}

/* Runs cuwhy with up to two arguments, and throws its output away. */
static Cost run(int input, const char *first, const char *second)
{
    lseek(input, 0, SEEK_SET);
    const double start = util_now();
    const pid_t pid = fork();
    if (pid == 0) {
        dup2(input, STDIN_FILENO);
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        dup2(STDOUT_FILENO, STDERR_FILENO);
        execl(program, program, first, second, (char *)NULL);
        _exit(127);
    }
    int status = 0;
    struct rusage usage = {0};
    wait4(pid, &status, 0, &usage);
    return (Cost){util_now() - start, (double)usage.ru_maxrss * 1024 / 1e6, WEXITSTATUS(status)};
}

static Cost run_often(const char *line, size_t times)
{
    double seconds[SAMPLES];
    Cost cost = {0};
    for (size_t i = 0; i < times; i++) {
        cost = run(STDIN_FILENO, "-e", line);
        seconds[i] = cost.seconds;
    }
    cost.seconds = median(seconds, times);
    return cost;
}

static void bench_one_shot(void)
{
    const Cost cost = run_often("check gpu=h100 grid=64,64 block=32,32,2", SAMPLES);
    report("one check, whole process", cost.seconds * 1000, "ms", '<', 5);
    report("  its peak memory", cost.megabytes, "MB", '<', 8);
}

/* No two lines in a row are alike, and about half of the launches are faulty. */
static int write_script(int lines)
{
    const int fd = memfd_create("script", 0);
    FILE *file = fdopen(dup(fd), "w");
    for (int i = 0; i < lines; i++)
        fprintf(file, "check grid=%d,%d block=%d,%d smem=%d regs=%d\n", 1 + i % 5000, 1 + i % 7,
                32 * (1 + i % 9), 1 + i % 5, i % 53000, 16 + i % 60);
    fclose(file);
    return fd;
}

/* Coverage is computed, so the largest launch costs what the smallest does. */
static void bench_coverage(void)
{
    const Cost cost = run_often("check gpu=h100 grid=2147483647,65535,65535 block=16,8,8 guard=off "
                                "size=30000000000,500000,500000 pitch=30000000007",
                                21);
    report("coverage of 2^73 threads, whole process", cost.seconds * 1000, "ms", '<', 50);
}

static void bench_script(void)
{
    enum { LONG = 500000 };
    const int long_script = write_script(LONG);

    const Cost many = run(long_script, "--gpu=h100", NULL);
    const Cost json = run(long_script, "--gpu=h100", "--json");
    report("a script", LONG / many.seconds, "checks/s", '>', 50000);
    report("  with --json", LONG / json.seconds, "checks/s", '>', 50000);
}

/* Good and bad lines of many commands, from a pipe. */
static Cost run_mixed_script(int lines)
{
    static const char *const starts[] = {"check block=32,8 grid=1,",
                                         "let n=",
                                         "grid=cdiv(n,256) size=",
                                         "fix smem=",
                                         "chek ",
                                         "regs=x",
                                         "gpu sm_",
                                         "plan size=",
                                         "reset # ",
                                         "thread 0 "};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        exit(2);
    fflush(stdout);
    if (fork() == 0) {
        FILE *file = fdopen(ends[1], "w");
        for (int i = 0; i < lines; i++)
            fprintf(file, "%s%d\n", starts[(size_t)i % COUNT_OF(starts)], 1 + i % 99991);
        _exit(fclose(file));
    }
    close(ends[1]);
    const Cost cost = run(ends[0], "--gpu=h100", NULL);
    close(ends[0]);
    wait(NULL);
    return cost;
}

static void bench_long_script(void)
{
    const Cost few = run_mixed_script(100000);
    const Cost many = run_mixed_script(10000000);
    report("ten million lines, peak memory", many.megabytes, "MB", '<', 8);
    report("  more than for a hundred thousand", many.megabytes - few.megabytes, "MB", '<', 0.5);
}

/* A training log that mentions CUDA all the time, with a launch and an error now and then. */
static int write_log(int lines)
{
    const int fd = memfd_create("log", 0);
    FILE *file = fdopen(dup(fd), "w");
    for (int i = 0; i < lines; i++) {
        fprintf(file, "[17:02:%02d] INFO step %d on cuda:0, block %d of the grid, loss 0.%d\n",
                i % 60, i, i % 12, i);
        if (i % 100 == 0)
            fprintf(file, "grid=(%d,1,1), block=(256,1,1)\nCUDA error: invalid argument\n",
                    1 + i / 100 % 50);
    }
    fclose(file);
    return fd;
}

static void bench_log(void)
{
    const int short_log = write_log(200000);
    const int long_log = write_log(2000000);
    const Cost few = run(short_log, "--gpu=h100", "-eread -");
    const Cost many = run(long_log, "--gpu=h100", "-eread -");
    report("reading a log", (double)lseek(long_log, 0, SEEK_END) / 1e6 / many.seconds, "MB/s", '>',
           20);
    report("  memory that ten times the lines add", many.megabytes - few.megabytes, "MB", '<', 0.5);
}

static void bench_merge(void)
{
    const int records = memfd_create("records", 0);
    FILE *file = fdopen(dup(records), "w");
    for (int host = 0; host < 10000; host++) {
        fprintf(file,
                "{\"command\": \"doctor\", \"host\": \"node%d\", \"ok\": true, \"driver\": "
                "\"580.65.06\", \"problems\": [], \"gpus\": [",
                host * 7919 % 10000);
        for (int gpu = 0; gpu < 8; gpu++)
            fprintf(file,
                    "%s{\"device\": %d, \"name\": \"NVIDIA H200\", \"cc\": \"9.0\", \"uuid\": "
                    "\"GPU-%08d-0000-0000-0000-%012d\", \"ok\": true, \"gbps\": %d, "
                    "\"peak_gbps\": 4814, \"ecc_errors\": 0, \"mig\": false, \"seconds\": 0.3, "
                    "\"problems\": []}",
                    gpu ? ", " : "", gpu, host, gpu, 3600 + host % 97);
        fputs("]}\n", file);
    }
    fclose(file);
    report("merging 10000 records of 8 GPUs", run(records, "-e", "doctor merge -").seconds, "s",
           '<', 1);
}

/* Reads until the terminal has been quiet for a while, and returns when the last byte came. */
static double drain(int terminal, int quiet_ms)
{
    char bytes[65536];
    double last = 0;
    struct pollfd input = {terminal, POLLIN, 0};
    while (poll(&input, 1, last > 0 ? quiet_ms : 2000) > 0 &&
           read(terminal, bytes, sizeof bytes) > 0)
        last = util_now();
    return last;
}

static void bench_keystrokes(void)
{
    static const char keys[] = "check grid=64,64 block=32,32,2 smem=16K regs=40\025";
    int terminal;
    const pid_t pid =
        forkpty(&terminal, NULL, NULL, &(struct winsize){.ws_row = 50, .ws_col = 160});
    if (pid == 0) {
        setenv("TERM", "xterm-256color", 1);
        unsetenv("HOME"); /* and so no history */
        setenv("LC_ALL", "C.UTF-8", 1);
        execl(program, program, "--gpu=h100", (char *)NULL);
        _exit(127);
    }
    double delays[SAMPLES];
    drain(terminal, 300);
    for (size_t i = 0; i < SAMPLES; i++) {
        const double start = util_now();
        const bool sent = write(terminal, &keys[i % strlen(keys)], 1) == 1;
        const double last = sent ? drain(terminal, 10) : 0;
        delays[i] = last > 0 ? (last - start) * 1000 : 2000;
    }
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
    report("keystroke to repaint at 160 x 50, median", median(delays, SAMPLES), "ms", '<', 5);
    report("  95th percentile", delays[SAMPLES * 95 / 100], "ms", '<', 5);
}

/* A context would bring `limits` up to the time of a launch. */
static void bench_gpu(void)
{
    const Cost limits = run_often("limits gpu=0", 11);
    if (limits.status != 0) {
        puts("limits on a real GPU: skipped, since there is none");
        return;
    }
    const Cost launch = run_often("run gpu=0", 11);
    report("limits on device 0, against one launch", limits.seconds * 1000, "ms", '<',
           (int)(launch.seconds * 1000));
}

int main(int count, char **arguments)
{
    if (count != 2)
        return 2;
    program = arguments[1];
    setenv("LC_ALL", "C.UTF-8", 1);
    bench_one_shot();
    bench_coverage();
    bench_script();
    bench_long_script();
    bench_log();
    bench_merge();
    bench_keystrokes();
    bench_gpu();
    return !all_met;
}
