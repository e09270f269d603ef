/*
 * A random schedule on the stock machine: threads that compete, wake each other and are
 * interrupted.
 */
#ifndef TESTS_BUILDER_CROWD_H
#define TESTS_BUILDER_CROWD_H

#include "builder/simulator.h"
#include "builder/stock.h"

enum { CROWD_THREADS = 6, CROWD_DEVICES = 4 };

struct crowd {
    struct simulator simulator;
    struct crowd_thread {
        struct sim_thread thread;
        struct crowd *crowd;
    } threads[CROWD_THREADS];
    struct crowd_device {
        struct sim_device device;
        struct crowd *crowd;
    } devices[CROWD_DEVICES];
    int64_t end;
};

/* Run it with sim_run_until(). It falls silent soon after `end`. */
void crowd_gather(struct crowd *crowd, struct builder *builder, uint64_t seed, int64_t end);

/* Runs it to its silence, and finishes the trace. */
void crowd_finish(struct crowd *crowd);

#endif
