/* Fuzzes the decoder of PTX's instructions, and runs what it accepts for a moment. The input is the
 * body of a kernel. */
#include "fuzz.h"

#include "cuwhy/sim/code/decode.h"
#include "cuwhy/sim/device/device.h"

#include <sys/mman.h>

static const char head[] =
    ".version 8.0\n.target sm_90\n.address_size 64\n"
    ".extern .func (.param .b32 r) vprintf (.param .b64 a, .param .b64 b);\n"
    ".extern .func (.param .b64 r) malloc (.param .b64 a);\n.extern .func free (.param .b64 a);\n"
    ".func (.param .b32 r) twice (.param .b32 a) { .reg .b32 %r; ld.param.b32 %r, [a];\n"
    "add.s32 %r, %r, %r; st.param.b32 [r], %r; ret; }\n"
    ".global .align 16 .b8 table[256] = {37, 100};\n.extern .shared .align 16 .b8 stage[];\n"
    ".visible .entry k(.param .u64 data) {\n.local .align 16 .b8 depot[32];\n"
    ".reg .pred %p<4>; .reg .b16 %h<4>; .reg .b32 %r<8>; .reg .f32 %f<4>; .reg .b64 %rd<8>;\n";

static void launch(Device *device, Function *kernel)
{
    enum { BUDGET = 2000, MOST_BYTES = 4096 };
    const Region *buffer = memory_allocate(&device->memory, BUFFER_DEVICE, MOST_BYTES);
    const LaunchWork work = {kernel,
                             {256, .grid = {2, 1, 1}, {40, 1, 1}},
                             (const uint8_t *)&buffer->address,
                             .is_sound = true,
                             .is_legal = true,
                             .request = {.resident_limit = 2, .budget = BUDGET}};
    if (kernel->local_bytes <= MOST_BYTES && kernel->parameter_bytes <= MOST_BYTES)
        device_submit(device, &(Work){WORK_LAUNCH, device->main_thread, &device->streams.legacy,
                                      .launch = &work});
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static Device device;
    Recording *recording = mmap(NULL, sizeof *recording, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    Problem problem = {0};
    Text ptx = {0};
    text_format(&ptx, "%s%.*s\n}\n", head, (int)length, length ? (const char *)bytes : "");
    device_open(&device, &(DeviceSetup){recording, 90, .sm_count = 1});
    Program *program = program_load(&device.modules, ptx.data, &problem);
    Function *kernel = program ? program_function(program, "k") : NULL;
    if (kernel) {
        decode_function(kernel);
        launch(&device, kernel);
    }
    device_close(&device);
    munmap(recording, sizeof *recording);
    text_free(&ptx);
    return 0;
}
