/* Stands in for sys/types.h, whose short names nvcc gives to every source on Linux. */
#ifndef KR_SYS_TYPES
#define KR_SYS_TYPES

typedef unsigned char u_char, u_int8_t;
typedef unsigned short ushort, u_short, u_int16_t;
typedef unsigned uint, u_int, u_int32_t;
typedef unsigned long ulong, u_long, u_int64_t;
typedef long ssize_t, off_t, time_t;

#endif
