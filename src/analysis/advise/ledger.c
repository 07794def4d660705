#include "analysis/advise/ledger.h"

#include <stdlib.h>

#include "base/groups.h"

/* As PCI numbers them. */
enum {
    VENDOR_ATI = 0x1002,
    VENDOR_AMD = 0x1022,
    VENDOR_INTEL = 0x8086,
};

typedef struct {
    kr_ledger *ledger;
    kr_bout *bouts;
    size_t bout_count;
    kr_arena *arena;
} gathering;

/* Files from other programs may have no vendor's number. */
static kr_topics vendor_of(const kr_device *device)
{
    static const struct {
        kr_topic topic;
        uint32_t number;
        const char *word;
    } vendors[] = {{KR_TOPIC_NVIDIA, KR_VENDOR_NVIDIA, "NVIDIA"},
                   {KR_TOPIC_AMD, VENDOR_ATI, "AMD"},
                   {KR_TOPIC_AMD, VENDOR_AMD, "Radeon"},
                   {KR_TOPIC_INTEL, VENDOR_INTEL, "Intel"}};
    for (size_t i = 0; i < KR_COUNT(vendors); i++) {
        if (device->vendor ? device->vendor == vendors[i].number
                           : strstr(device->name, vendors[i].word) != NULL) {
            return 1U << vendors[i].topic;
        }
    }
    return 0;
}

static kr_status find_card(gathering *all, const kr_device *device, size_t *card, kr_error *error)
{
    kr_ledger *ledger = all->ledger;
    for (*card = 0; *card < ledger->card_count; ++*card) {
        if (strcmp(ledger->cards[*card].name, device->name) == 0) {
            return KR_OK;
        }
    }
    if (ledger->card_count == KR_MOST_CARDS) {
        return KR_FAIL(error, KR_BAD_INPUT, "advice is limited to %d models of GPU", KR_MOST_CARDS);
    }
    ledger->cards = kr_arena_grow(all->arena, ledger->cards, ledger->card_count, sizeof(kr_card));
    ledger->cards[ledger->card_count++] = (kr_card){device->name, .vendor = vendor_of(device)};
    return KR_OK;
}

static bool has_passed(const kr_lane_result *lane)
{
    return lane->status == KR_LANE_OK && lane->seconds > 0;
}

const kr_lane_result *kr_bout_passer(const kr_bout *bout, size_t api)
{
    return bout->lanes[api] && has_passed(bout->lanes[api]) ? bout->lanes[api] : NULL;
}

/* A lane that was only checked, or whose driver is missing, tells nothing here. */
static bool tells_of_a_gpu(const kr_lane_result *lane)
{
    return !lane->lane.absence && !lane->lane.library && lane->lane.device->kind != KR_DEVICE_CPU &&
           !kr_apis[lane->lane.api].runs_host_code && lane->status != KR_LANE_UNAVAILABLE &&
           (lane->status != KR_LANE_OK || has_passed(lane));
}

static void add_to_key(const kr_settings *settings, bool only_given, kr_text *key)
{
    const kr_settings sorted = kr_settings_sorted(settings);
    for (size_t i = 0; i < sorted.count; i++) {
        const kr_setting *setting = &sorted.items[i];
        if (setting->given || !only_given) {
            kr_text_format(key, "%s=%s\n", setting->name, setting->text);
        }
    }
    free(sorted.items);
}

/* A job's grid and macros are in its config. The amounts of work tell apart two inputs that had one
 * file name. */
static const char *key_of(const kr_race_result *race, kr_arena *arena)
{
    kr_text key = {0};
    kr_text_format(&key, "%s\n", race->source_digest ? race->source_digest : "");
    add_to_key(&race->params, false, &key);
    add_to_key(&race->config, race->domain != KR_DOMAIN_NONE, &key);
    kr_text_format(&key, "%s %d %.6g %.6g", kr_math_names[race->math], race->is_double, race->flops,
                   race->bytes);
    return kr_text_finish(&key, arena);
}

static const char *doubt_on(const kr_race_result *race, const kr_device *device)
{
    const kr_conditions *seen = kr_conditions_on(race, device);
    if (seen && seen->disturbance) {
        return seen->disturbance;
    }
    return race->warnings.count > 0 ? race->warnings.items[0] : NULL;
}

/* Of two lanes of one driver the first stands, as the better of two would flatter it. */
static void enter_lane(const kr_lane_result *lane, kr_bout *bout, kr_card *card)
{
    size_t api = lane->lane.api;
    const kr_adapter *adapter = lane->lane.adapter;
    const kr_lane_result *held = bout->lanes[api];
    if (held && held->lane.adapter == adapter) {
        bout->lanes[api] = held->status != KR_LANE_WRONG && !has_passed(lane) ? lane : held;
    } else if (!held ||
               (has_passed(lane) && (!has_passed(held) || lane->seconds < held->seconds))) {
        bout->lanes[api] = lane;
    }
    bout->several_drivers |= (kr_api_set)(held && held->lane.adapter != adapter) << api;
    if (adapter->target.has_double || (bout->race->is_double && has_passed(lane))) {
        card->has_double |= 1U << api;
    } else if (adapter->limits.buffer_bytes > 0) { /* the file describes this driver */
        card->lacks_double |= 1U << api;
    }
    card->lacks_double &= ~card->has_double;
}

static kr_status add_bouts(gathering *all, const kr_bout *common, kr_error *error)
{
    const kr_race_result *race = common->race;
    uint64_t entered = 0;
    for (size_t first = 0; first < race->lane_count; first++) {
        if (entered >> first & 1 || !tells_of_a_gpu(&race->lanes[first])) {
            continue;
        }
        const kr_device *device = race->lanes[first].lane.device;
        kr_bout bout = *common;
        bout.problem = key_of(race, all->arena);
        bout.order = all->bout_count;
        bout.doubt = doubt_on(race, device);
        KR_TRY(find_card(all, device, &bout.card, error));
        for (size_t i = first; i < race->lane_count; i++) {
            if (race->lanes[i].lane.device == device && tells_of_a_gpu(&race->lanes[i])) {
                enter_lane(&race->lanes[i], &bout, &all->ledger->cards[bout.card]);
                entered |= UINT64_C(1) << i;
            }
        }
        all->bouts = kr_arena_grow(all->arena, all->bouts, all->bout_count, sizeof bout);
        all->bouts[all->bout_count++] = bout;
    }
    return KR_OK;
}

static int compare_works(const kr_bout *a, const kr_bout *b)
{
    int order = KR_ORDER(a->race->domain, b->race->domain);
    return order ? order : strcmp(a->race->workload, b->race->workload);
}

static int compare_problems(const kr_bout *a, const kr_bout *b)
{
    int order = compare_works(a, b);
    return order ? order : strcmp(a->problem, b->problem);
}

static int compare_contests(const kr_bout *a, const kr_bout *b)
{
    int order = compare_problems(a, b);
    order = order ? order : KR_ORDER(a->race->mode, b->race->mode);
    return order ? order : KR_ORDER(a->card, b->card);
}

static int compare_bouts(const void *first, const void *second)
{
    const kr_bout *a = first;
    const kr_bout *b = second;
    int order = compare_contests(a, b);
    order = order ? order : strcmp(a->results->started, b->results->started);
    return order ? order : KR_ORDER(a->order, b->order);
}

static int compare_by_card(const void *first, const void *second)
{
    const kr_contest *a = first;
    const kr_contest *b = second;
    int order = KR_ORDER(a->bouts->card, b->bouts->card);
    return order ? order : KR_ORDER(a->bouts, b->bouts);
}

/* A copy of a file is no further evidence. */
static bool is_copy(const kr_bout *a, const kr_bout *b)
{
    bool same = a->run != b->run && compare_contests(a, b) == 0 &&
                strcmp(a->results->started, b->results->started) == 0;
    for (size_t api = 0; same && api < kr_api_count; api++) {
        const kr_lane_result *one = a->lanes[api];
        const kr_lane_result *other = b->lanes[api];
        same = one && other ? one->status == other->status && one->seconds == other->seconds
                            : one == other;
    }
    return same;
}

static void drop_copies(gathering *all)
{
    size_t kept = 0;
    for (size_t i = 0; i < all->bout_count; i++) {
        bool is_new = true;
        for (size_t back = 1; is_new && back <= kr_min(kept, KR_MAX_LANES); back++) {
            is_new = !is_copy(&all->bouts[kept - back], &all->bouts[i]);
        }
        if (is_new) {
            all->bouts[kept++] = all->bouts[i];
        }
    }
    all->bout_count = kept;
}

static void judge(kr_contest *contest)
{
    kr_api_set tried = 0;
    for (const kr_bout *bout = contest->bouts; bout < contest->bouts + contest->bout_count;
         bout++) {
        for (size_t api = 0; api < kr_api_count; api++) {
            const kr_lane_result *lane = bout->lanes[api];
            kr_api_set bit = lane ? 1U << api : 0;
            contest->raced |= bit;
            tried |= lane && lane->status != KR_LANE_UNSUPPORTED ? bit : 0;
            contest->passed |= kr_bout_passer(bout, api) ? bit : 0;
            contest->quietly |= kr_bout_passer(bout, api) && !bout->doubt ? bit : 0;
            contest->failed |= lane && lane->status == KR_LANE_WRONG ? bit : 0;
        }
    }
    contest->failed |= contest->passed ? contest->raced & ~contest->passed : 0;
    bool is_overhead = contest->bouts->race->domain == KR_DOMAIN_OVERHEAD;
    contest->lacking = is_overhead ? contest->failed & ~tried : 0;
}

static kr_work make_work(const kr_bout *bouts, size_t count, kr_ledger *ledger, kr_arena *arena)
{
    kr_contest *contests = kr_arena_allocate(arena, count, sizeof *contests);
    kr_work work = {bouts->race->workload, bouts->race->domain, .contests = contests};
    for (const kr_bout *bout = bouts; bout < bouts + count; bout++) {
        ledger->problem_count += bout == bouts || compare_problems(bout - 1, bout) != 0;
        if (bout == bouts || compare_contests(bout - 1, bout) != 0) {
            contests[work.contest_count++] =
                (kr_contest){bout, .problem = ledger->problem_count - 1};
        }
        contests[work.contest_count - 1].bout_count++;
    }
    for (kr_contest *contest = contests; contest < contests + work.contest_count; contest++) {
        const kr_race_result *race = contest->bouts->race;
        judge(contest);
        work.has_double[race->mode] |= race->is_double && contest->passed;
    }
    qsort(contests, work.contest_count, sizeof *contests, compare_by_card);
    return work;
}

kr_status kr_ledger_make(const kr_runs *runs, kr_ledger *ledger, kr_arena *arena, kr_error *error)
{
    *ledger = (kr_ledger){.run_count = runs->count};
    gathering all = {ledger, .arena = arena};
    for (size_t run = 0; run < runs->count; run++) {
        const kr_results *results = &runs->items[run];
        for (size_t i = 0; i < results->race_count; i++) {
            const kr_bout common = {&results->races[i], .results = results, .run = run};
            KR_TRY(add_bouts(&all, &common, error));
        }
    }
    if (all.bout_count == 0) {
        return KR_OK;
    }
    qsort(all.bouts, all.bout_count, sizeof *all.bouts, compare_bouts);
    drop_copies(&all);
    for (size_t first = 0, end = 1; end <= all.bout_count; end++) {
        if (end == all.bout_count || compare_works(&all.bouts[first], &all.bouts[end]) != 0) {
            ledger->works =
                kr_arena_grow(arena, ledger->works, ledger->work_count, sizeof(kr_work));
            ledger->works[ledger->work_count++] =
                make_work(&all.bouts[first], end - first, ledger, arena);
            first = end;
        }
    }
    return KR_OK;
}
