#include "backend/cuda/nvrtc.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "backend/cuda/toolkit.h"
#include "base/library.h"

static const kr_symbol symbols[] = {
    KR_SYMBOL(kr_nvrtc_library, nvrtcVersion),
    KR_SYMBOL(kr_nvrtc_library, nvrtcGetErrorString),
    KR_SYMBOL(kr_nvrtc_library, nvrtcCreateProgram),
    KR_SYMBOL(kr_nvrtc_library, nvrtcCompileProgram),
    KR_SYMBOL(kr_nvrtc_library, nvrtcDestroyProgram),
    KR_SYMBOL(kr_nvrtc_library, nvrtcGetProgramLogSize),
    KR_SYMBOL(kr_nvrtc_library, nvrtcGetProgramLog),
    KR_SYMBOL(kr_nvrtc_library, nvrtcGetPTXSize),
    KR_SYMBOL(kr_nvrtc_library, nvrtcGetPTX),
    KR_SYMBOL(kr_nvrtc_library, nvrtcAddNameExpression),
    KR_SYMBOL(kr_nvrtc_library, nvrtcGetLoweredName),
    KR_OPTIONAL_SYMBOL(kr_nvrtc_library, nvrtcGetCUBINSize),
    KR_OPTIONAL_SYMBOL(kr_nvrtc_library, nvrtcGetCUBIN),
    KR_OPTIONAL_SYMBOL(kr_nvrtc_library, nvrtcGetNumSupportedArchs),
    KR_OPTIONAL_SYMBOL(kr_nvrtc_library, nvrtcGetSupportedArchs),
};

/* Newest first. Every release from 11.2 to 11.8 has the same file name. */
static const char *const files[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2",
                                    "libnvrtc.so.11.1", "libnvrtc.so.11.0"};

typedef struct {
    int card_architecture;
    int driver_version;
    int newest_seen;
    kr_nvrtc *best;
    kr_error *failure; /* of a library that would not say what it can do */
} search;

kr_status kr_nvrtc_check(const kr_nvrtc_library *library, nvrtcResult result, const char *call,
                         kr_error *error)
{
    if (result == 0) {
        return KR_OK;
    }
    const char *name = KR_NVRTC_CALL(library, nvrtcGetErrorString, result);
    return KR_FAIL(error, KR_FAILED, "%s gave %s", call, name ? name : "an error");
}

/* Machine code does not cross between these and the desktop's cards, nor among these. */
static bool is_tegra(int architecture)
{
    static const int tegras[] = {32, 53, 62, 72, 87, 88, 101, 110};
    bool found = false;
    for (size_t i = 0; i < KR_COUNT(tegras); i++) {
        found |= tegras[i] == architecture;
    }
    return found;
}

kr_nvrtc_fit kr_nvrtc_judge(const kr_nvrtc_abilities *abilities, int card_architecture,
                            int driver_version)
{
    int nearest = 0;
    for (int i = 0; i < abilities->architecture_count; i++) {
        int architecture = abilities->architectures[i];
        bool suits = architecture == card_architecture ||
                     (architecture < card_architecture && !is_tegra(architecture));
        if (suits && architecture > nearest) {
            nearest = architecture;
        }
    }
    /* A cubin runs on later cards of its generation, and on any driver of its major version. */
    bool runs = is_tegra(card_architecture) ? nearest == card_architecture
                                            : nearest / 10 == card_architecture / 10;
    if (abilities->makes_cubins && runs && abilities->version / 1000 <= driver_version / 1000) {
        return (kr_nvrtc_fit){KR_NVRTC_CUBIN, nearest};
    }
    bool loads = nearest > 0 && abilities->version <= driver_version;
    return (kr_nvrtc_fit){loads ? KR_NVRTC_PTX : KR_NVRTC_UNFIT, nearest};
}

static kr_status ask_abilities(const kr_nvrtc_library *library, kr_nvrtc_abilities *abilities,
                               kr_error *error)
{
    int major;
    int minor;
    KR_TRY(KR_NVRTC(error, library, nvrtcVersion, &major, &minor));

    /* What 11.0 and 11.1 support, which cannot be asked. */
    *abilities = (kr_nvrtc_abilities){
        .version = 1000 * major + 10 * minor,
        .makes_cubins = library->nvrtcGetCUBINSize && library->nvrtcGetCUBIN,
        .architecture_count = 12,
        .architectures = {35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80},
    };
    if (!library->nvrtcGetNumSupportedArchs || !library->nvrtcGetSupportedArchs) {
        return KR_OK;
    }
    KR_TRY(KR_NVRTC(error, library, nvrtcGetNumSupportedArchs, &abilities->architecture_count));
    if (abilities->architecture_count > KR_MAX_ARCHITECTURES) {
        return KR_FAIL(error, KR_FAILED, "nvrtcGetNumSupportedArchs gave %d, and the limit is %d",
                       abilities->architecture_count, KR_MAX_ARCHITECTURES);
    }
    return KR_NVRTC(error, library, nvrtcGetSupportedArchs, abilities->architectures);
}

/* NVRTC opens its built-ins by name alone, so one outside the loader's path needs them loaded. */
static void load_builtins(const char *folder, int version)
{
    char path[PATH_MAX];
    kr_error ignored;
    kr_format(path, sizeof path, "%slibnvrtc-builtins.so.%d.%d", folder, version / 1000,
              version % 1000 / 10);
    KR_CALLING("dlopen of libnvrtc-builtins", kr_library_load(path, NULL, 0, NULL, &ignored));
}

static void search_folder(void *shared, const char *folder)
{
    search *state = shared;
    for (size_t i = 0; i < KR_COUNT(files) && state->best->fit.output != KR_NVRTC_CUBIN; i++) {
        char path[PATH_MAX];
        kr_format(path, sizeof path, "%s%s", folder, files[i]);
        kr_nvrtc_library library;
        kr_error ignored;
        kr_nvrtc_abilities abilities;
        kr_status status =
            KR_CALLING("dlopen of libnvrtc",
                       kr_library_load(path, symbols, KR_COUNT(symbols), &library, &ignored));
        if (status != KR_OK || ask_abilities(&library, &abilities, state->failure) != KR_OK) {
            continue;
        }
        kr_nvrtc_fit fit =
            kr_nvrtc_judge(&abilities, state->card_architecture, state->driver_version);
        state->newest_seen =
            abilities.version > state->newest_seen ? abilities.version : state->newest_seen;
        if (fit.output > state->best->fit.output) {
            *state->best = (kr_nvrtc){.library = library, .version = abilities.version, .fit = fit};
            load_builtins(folder, abilities.version);
        }
    }
}

kr_status kr_nvrtc_find(int card_architecture, int driver_version, kr_nvrtc *nvrtc, kr_error *error)
{
    *nvrtc = (kr_nvrtc){0};
    kr_error failure = {""};
    search state = {card_architecture, driver_version, 0, nvrtc, &failure};
    kr_toolkit_search(search_folder, &state);
    if (nvrtc->fit.output != KR_NVRTC_UNFIT) {
        kr_nvrtc_find_headers(nvrtc);
        return KR_OK;
    }
    if (failure.message[0]) {
        return KR_FAIL(error, KR_UNAVAILABLE, "NVRTC does not start: %s", failure.message);
    }
    if (state.newest_seen == 0) {
        return KR_FAIL(error, KR_UNAVAILABLE,
                       "NVRTC 11, 12 or 13 was not found; install nvidia-cuda-toolkit or NVIDIA's "
                       "cuda-nvrtc package, or set CUDA_HOME");
    }
    return KR_FAIL(error, KR_UNAVAILABLE,
                   "NVRTC %d.%d cannot build for an sm_%d card on a CUDA %d.%d driver; install an "
                   "older one, such as libnvrtc12, libnvrtc11.2 or NVIDIA's cuda-nvrtc package",
                   state.newest_seen / 1000, state.newest_seen % 1000 / 10, card_architecture,
                   driver_version / 1000, driver_version % 1000 / 10);
}
