/* What nvcc predefines on a 64-bit Linux host, but for __CUDA_ARCH__. */
#define __cplusplus 201703L
#define __STDC__ 1
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 8
#define __CUDACC_VER_BUILD__ 0
#define CUDA_VERSION 12080
#define CUDART_VERSION 12080
#define __GNUC__ 12
#define __GNUC_MINOR__ 0
#define __linux__ 1
#define __unix__ 1
#define __LP64__ 1
#define __SIZEOF_POINTER__ 8
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __BYTE_ORDER__ 1234
#define __CUDA_RUNTIME_H__
