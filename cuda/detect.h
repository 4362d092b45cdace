/* Describes every device. It asks only for attributes, which needs no context. */
#ifndef CUWHY_CUDA_DETECT_H
#define CUWHY_CUDA_DETECT_H

#include <jansson.h>

/* The "devices" message. */
json_t *detect_devices(void);

#endif
