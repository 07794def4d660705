/* What is known of each API and is not measured here. It all comes from facts.json. */
#ifndef KR_ANALYSIS_ADVISE_FACTS_H
#define KR_ANALYSIS_ADVISE_FACTS_H

#include "backend/adapter.h"

/* A bit for each of kr_apis. */
typedef uint32_t kr_api_set;

static inline bool kr_api_is_in(kr_api_set set, size_t api)
{
    return set >> api & 1;
}

/* The vendors come first, then what --need can name, then what is only told. */
typedef enum {
    KR_TOPIC_NVIDIA,
    KR_TOPIC_AMD,
    KR_TOPIC_INTEL,
    KR_TOPIC_DOUBLE,
    KR_TOPIC_LINUX,
    KR_TOPIC_WINDOWS,
    KR_TOPIC_MACOS,
    KR_TOPIC_DEBUGGER,
    KR_TOPIC_PROFILER,
    KR_TOPIC_LIBRARIES,
    KR_TOPIC_PYTORCH,
    KR_TOPIC_TENSORFLOW,
    KR_TOPIC_LEARNING,
    KR_TOPIC_HOST_CODE,
    KR_TOPIC_COUNT,
} kr_topic;

/* A bit for each. */
typedef uint32_t kr_topics;

enum {
    KR_VENDOR_TOPICS = (1 << KR_TOPIC_DOUBLE) - 1
};

static inline bool kr_topics_have(kr_topics topics, kr_topic topic)
{
    return topics >> topic & 1;
}

/* On the command line and in files; and for people. */
const char *kr_topic_name(kr_topic topic);
const char *kr_topic_title(kr_topic topic);

typedef enum {
    KR_SUPPORT_UNRATED,
    KR_SUPPORT_NO,
    KR_SUPPORT_PARTLY,
    KR_SUPPORT_YES,
} kr_support;

/* "no", "partly" or "yes"; NULL for the unrated. */
const char *kr_support_name(kr_support support);

typedef struct {
    kr_support support;
    const char *detail; /* a few words, or NULL */
    const char *source; /* its address; NULL where the file has nothing on this */
} kr_api_fact;

typedef struct {
    kr_api_fact of[KR_MAX_APIS][KR_TOPIC_COUNT];
} kr_api_facts;

/* The strings live in the arena. It fails only if the built-in file is damaged. */
kr_status kr_api_facts_load(kr_api_facts *facts, kr_arena *arena, kr_error *error);

/* The topics in which the API has at least this support. */
kr_topics kr_topics_supported(const kr_api_facts *facts, size_t api, kr_support least);

#endif
