/* A device is sent in the form of a profile file, with only the limits that it states itself. */
#include "detect.h"

#include "cuwhy/base/util.h"
#include "cuwhy/protocol/codec.h"
#include "driver.h"
#include "nvml.h"

#include <string.h>

static const struct {
    const char *key;
    CUdevice_attribute attribute;
} limits[] = {
    {"sm_count", CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
    {"max_grid_x", CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X},
    {"max_grid_y", CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y},
    {"max_grid_z", CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z},
    {"max_block_x", CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X},
    {"max_block_y", CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y},
    {"max_block_z", CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z},
    {"max_threads_per_block", CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
    {"max_threads_per_sm", CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR},
    {"max_blocks_per_sm", CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR},
    {"regs_per_block", CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK},
    {"regs_per_sm", CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR},
    {"smem_per_block", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK},
    {"smem_per_block_optin", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN},
    {"smem_reserved_per_block", CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK},
    {"smem_per_sm", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR},
    {"cooperative", CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH},
};

/* -1 if the driver does not know the attribute. */
static int ask(CUdevice device, CUdevice_attribute attribute)
{
    int value = 0;
    return driver.cuDeviceGetAttribute(&value, attribute, device) == CUDA_SUCCESS ? value : -1;
}

static json_t *describe_limits(CUdevice device)
{
    enum { PORTABLE_CLUSTER = 8 }; /* which CUDA guarantees wherever there are clusters */
    json_t *json = json_object();
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        int value = ask(device, limits[i].attribute);
        if (value == 0 &&
            limits[i].attribute == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
            value = ask(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
        if (value >= 0)
            json_object_set_new(json, limits[i].key, json_integer(value));
    }
    const bool clusters = ask(device, CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) > 0;
    json_object_set_new(json, "max_cluster_portable",
                        json_integer(clusters ? PORTABLE_CLUSTER : 0));
    return json;
}

static json_t *describe(CUdevice device)
{
    char name[128] = "";
    char cc[24];
    size_t memory = 0;
    driver.cuDeviceGetName(name, sizeof name, device);
    driver.cuDeviceTotalMem(&memory, device);
    util_format(cc, sizeof cc, "%d.%d", ask(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                ask(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
    return json_pack("{si s{so ss sI} so}", "format", 1, "gpu", "name", codec_string(name), "cc",
                     cc, "memory", (json_int_t)memory, "limits", describe_limits(device));
}

void detect_health(Health *health)
{
    const CUdevice device = (CUdevice)health->device;
    SetupFacts facts;
    CUuuid uuid;
    char bus_id[32] = "";
    driver_open(&facts);
    if (facts.error != CUDA_SUCCESS || driver.cuDeviceGetUuid_v2(&uuid, device) != CUDA_SUCCESS)
        return;
    health->memory_khz = ask(device, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
    health->bus_bits = ask(device, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
    driver.cuDeviceGetPCIBusId(bus_id, sizeof bus_id, device);
    nvml_inspect(bus_id, health);
    util_copy(health->uuid, sizeof health->uuid, health->mig ? "MIG" : "GPU");
    for (size_t i = 0; i < sizeof uuid.bytes; i++) {
        const size_t used = strlen(health->uuid);
        util_format(health->uuid + used, sizeof health->uuid - used,
                    i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-%02x" : "%02x",
                    (unsigned char)uuid.bytes[i]);
    }
}

json_t *detect_devices(void)
{
    SetupFacts facts;
    int count = 0;
    driver_open(&facts);
    if (facts.error == CUDA_SUCCESS)
        facts.error = driver.cuDeviceGetCount(&count);
    facts.empty_mig = count == 0 && facts.has_library && nvml_has_empty_mig();
    json_t *list = json_array();
    for (CUdevice device = 0; device < count; device++)
        json_array_append_new(list, describe(device));
    json_t *message = codec_encode(MESSAGE_DEVICES, &facts);
    json_object_set_new(message, "devices", list);
    return message;
}
