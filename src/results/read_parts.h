/* What the files of the results' reader share. */
#ifndef KR_RESULTS_READ_PARTS_H
#define KR_RESULTS_READ_PARTS_H

#include "results/field.h"
#include "results/results.h"

/* read_census.c. It needs only the document's text. */
kr_status kr_check_counts(const kr_document *document, size_t size_bytes);

/* read_machine.c */
kr_machine *kr_read_machine(const kr_json_field *root, kr_roof **roofs);
kr_flags kr_read_flags(const kr_json_field *root, kr_machine *machine);
size_t kr_read_api(const kr_json_field *object);

/* The API, device, driver and library of a lane. A driver that its device does not list is added.
 */
kr_lane kr_read_whereabouts(const kr_json_field *lane, kr_machine *machine);

void kr_read_conditions(const kr_json_field *object, kr_machine *machine, kr_race_result *race);
const kr_energy *kr_read_energy(const kr_json_field *lane);

/* read_race.c */
void kr_read_race(const kr_json_field *object, kr_machine *machine, kr_race_result *race);

/* The index of one of the race's lanes, which must have run on a device. */
size_t kr_read_lane_index(const kr_json_field *object, const char *key, const kr_race_result *race);

/* read_lane.c. The race's rates must have been read. */
void kr_read_lane(const kr_json_field *object, kr_machine *machine, const kr_race_result *race,
                  kr_lane_result *lane);

/* The `samples` and their `blocks`. Gives their number. */
size_t kr_read_samples(const kr_json_field *object, double **values, size_t **their_blocks);

/* read_findings.c. The lane's manner must have been read, and for the last, all the lanes. */
void kr_read_tuning(const kr_json_field *object, kr_lane_result *lane);
void kr_read_kernels(const kr_json_field *object, kr_lane_result *lane);
void kr_read_explanations(const kr_json_field *object, kr_race_result *race);

#endif
