/* The kernels of the program that the GPU tests trace. Each takes one `int *`. */
#ifndef CUWHY_TESTS_TRACED_KERNELS_H
#define CUWHY_TESTS_TRACED_KERNELS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { COUNT, IDLE, BOUNDED, HUNGRY, TILED, PAIRED, STRAY } Which;

const void *kernel_of(Which which);

/* Launches with <<<>>>, on the default stream. */
void kernel_launch(Which which, unsigned grid_y, unsigned block_x, unsigned smem, int *data);

#ifdef __cplusplus
}
#endif

#endif
