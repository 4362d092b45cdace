/* Copies to and from each kind of the host's memory. With an argument, each copy on a marked line
 * goes too far. Without one, each ends exactly where its memory does. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <thread>
#include <vector>

static const cudaMemcpyKind IN = cudaMemcpyHostToDevice, OUT = cudaMemcpyDeviceToHost;
static char *device;
static size_t more;
float global[10];
static const int table[3] = {1, 2, 3};
__constant__ char constant[64];

struct alignas(64) Wide {
    char bytes[64];
};

static void in_a_frame(void)
{
    int local[8];
    cudaMemcpy(local, device, sizeof local + 4000 * more, OUT); // too far
}

/* Only the compiler knows where a local array ends within its frame. */
static void beside_another(void)
{
    int local[8] = {};
    int others[64] = {};
    cudaMemcpy(device, others, sizeof others, IN);
    if (more)
        cudaMemcpy(device, local, sizeof local + 1, IN); // too far
}

/* Blocks of many sizes come and go, so that addresses are used again. */
static void churn(unsigned seed)
{
    char *blocks[500] = {};
    size_t sizes[500] = {};
    for (int round = 0; round < 20000; round++) {
        const int i = rand_r(&seed) % 500;
        if (round % 8 == 0 && sizes[i]) {
            const size_t start = rand_r(&seed) % sizes[i];
            cudaMemcpy(blocks[i] + start, blocks[i] + start, sizes[i] - start, cudaMemcpyDefault);
        }
        sizes[i] = rand_r(&seed) % (2 << rand_r(&seed) % 18);
        if (round % 2)
            free(blocks[i]);
        blocks[i] = (char *)realloc(round % 2 ? NULL : blocks[i], sizes[i]);
    }
}

int main(int count, char **)
{
    static short kept[5];
    void *aligned;
    more = count > 1;
    cudaMalloc(&device, 1 << 21);
    cudaMemset(device, 7, 1 << 21);
    char *plain = (char *)malloc(10), *next = strdup("intact");
    cudaMemcpy(plain, device, 10 + 100 * more, OUT); // too far
    cudaMemcpy(device, plain, 10 + 100 * more, IN);
    cudaMemcpy(device, plain + 9, 1 + more, IN);                                // too far
    cudaMemcpyToSymbol(constant, calloc(3, 7), 21 + more);                      // too far
    cudaMemcpy(device, realloc(malloc(4000), 100), 100 + more, IN);             // too far
    cudaMemcpy((char *)malloc(1 << 20) + (1 << 20) - 4, device, 4 + more, OUT); // too far
    cudaMemcpyAsync(device, new int[5](), 20 + more, IN);                       // too far
    cudaMemcpy(new Wide, device, 64 + more, OUT);                               // too far
    cudaMemcpy(aligned_alloc(256, 512), device, 512 + more, OUT);               // too far
    if (posix_memalign(&aligned, 4096, 100) == 0)
        cudaMemcpy2D(aligned, 30, device, 10, 10, 4 + more, OUT); // too far
    std::vector<float> numbers(100);
    cudaMemcpy(&numbers[50], device, 200 + more, OUT);     // too far
    cudaMemcpy(global, device, sizeof global + more, OUT); // too far
    cudaMemcpy(device, table + 1, 8 + more, IN);           // too far
    cudaMemcpy(kept, device, sizeof kept + more, OUT);     // too far
    in_a_frame();
    beside_another();

    char *roomy = (char *)malloc(1);
    cudaMemcpy(roomy, device, malloc_usable_size(roomy), OUT);
    cudaMemcpy(mmap(NULL, 8192, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), device, 8192, OUT);
    cudaMemcpy(alloca(1000 + count), device, 1000 + count, OUT);
    cudaMemcpy(device, "a literal", 10, IN);
    std::thread other(churn, 1);
    churn(2);
    other.join();
    printf("%s %d\n", next, plain[9]);
}
