#pragma once
#define JOIN(a, b) a##b
#define TEXT(...) #__VA_ARGS__
#if defined(N) && N > 2 || __has_include("header.h")
typedef struct {
    float x;
    int y[2];
} pair;
#endif
