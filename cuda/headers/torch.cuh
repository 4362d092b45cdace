/* What the kernels of a PyTorch extension use of PyTorch, so that they compile alone. */
#include <assert.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <type_traits>

#define C10_WARP_SIZE 32
#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)
#define CUDA_KERNEL_ASSERT(condition) assert(condition)

namespace at
{
/* It computes in float. */
template <typename Bits> struct Narrow {
    Bits value;
    Narrow() = default;
    __host__ __device__ Narrow(float number) : value(number)
    {
    }
    __host__ __device__ Narrow(const Bits &bits) : value(bits)
    {
    }
    __host__ __device__ operator float() const
    {
        return float(value);
    }
    template <typename Same,
              typename = typename std::enable_if<std::is_same<Same, Bits>::value>::type>
    __host__ __device__ explicit operator Same() const
    {
        return value;
    }
    __host__ __device__ Narrow &operator+=(float other)
    {
        return *this = float(value) + other;
    }
    __host__ __device__ Narrow &operator-=(float other)
    {
        return *this = float(value) - other;
    }
    __host__ __device__ Narrow &operator*=(float other)
    {
        return *this = float(value) * other;
    }
    __host__ __device__ Narrow &operator/=(float other)
    {
        return *this = float(value) / other;
    }
};
using Half = Narrow<__half>;
using BFloat16 = Narrow<__nv_bfloat16>;

template <typename T> struct Widened {
    using type = T;
};
template <typename Bits> struct Widened<Narrow<Bits>> {
    using type = float;
};
template <typename T> using opmath_type = typename Widened<T>::type;
template <typename T, bool is_cuda>
using acc_type =
    typename std::conditional<std::is_integral<T>::value, int64_t, opmath_type<T>>::type;

template <typename T> struct DefaultPtrTraits {
};
template <typename T> struct RestrictPtrTraits {
};

template <typename T, size_t axes, template <typename> class Traits = DefaultPtrTraits,
          typename Index = int64_t>
struct TensorAccessor {
    T *start;
    const Index *sizes, *strides;
    __device__ T &along(Index i, std::true_type /* the last axis */) const
    {
        return start[i * strides[0]];
    }
    __device__ TensorAccessor<T, axes - 1, Traits, Index> along(Index i, std::false_type) const
    {
        return {start + i * strides[0], sizes + 1, strides + 1};
    }
    __device__ decltype(auto) operator[](Index i) const
    {
        return along(i, std::integral_constant<bool, axes == 1>{});
    }
    __device__ Index size(Index axis) const
    {
        return sizes[axis];
    }
    __device__ Index stride(Index axis) const
    {
        return strides[axis];
    }
    __device__ T *data() const
    {
        return start;
    }
};

template <typename T, size_t axes, template <typename> class Traits = DefaultPtrTraits,
          typename Index = int64_t>
struct GenericPackedTensorAccessor {
    T *tensor_elements; /* a report gives them the accessor's own name */
    Index sizes[axes], strides[axes];
    __device__ decltype(auto) operator[](Index i) const
    {
        return TensorAccessor<T, axes, Traits, Index>{tensor_elements, sizes, strides}[i];
    }
    __device__ Index size(Index axis) const
    {
        return sizes[axis];
    }
    __device__ Index stride(Index axis) const
    {
        return strides[axis];
    }
    __device__ T *data() const
    {
        return tensor_elements;
    }
};

template <typename T, size_t axes, template <typename> class Traits = DefaultPtrTraits,
          typename Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, axes, Traits, Index>;
template <typename T, size_t axes, template <typename> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, axes, Traits, int32_t>;
template <typename T, size_t axes, template <typename> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, axes, Traits, int64_t>;
} // namespace at

namespace c10
{
using namespace at;
}
namespace torch
{
using namespace at;
}

template <typename T, typename Value> __device__ T gpuAtomicAdd(T *place, Value value)
{
    return atomicAdd(place, T(value));
}
template <typename Bits, typename Value>
__device__ at::Narrow<Bits> gpuAtomicAdd(at::Narrow<Bits> *place, Value value)
{
    return atomicAdd(&place->value, Bits(float(value)));
}
#define gpuAtomicAddNoReturn gpuAtomicAdd
