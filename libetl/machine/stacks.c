#include "machine/stacks.h"

enum {
    SYSTEM_PID = 4,
    RECENT_SAMPLES = 8,  /* of a thread, that wait for any stack */
    MOST_WAITING = 4096, /* of a thread, that wait for it to leave the kernel */
    LEAST_TO_COMPACT = 1 << 14
};

/* Interned frames; or one use of a key, from its first reference until it is defined. */
struct half {
    struct etl_frames frames;
    const struct half *definition;
    int64_t references;
};

static const struct half no_frames;

/* One sample, or all that are alike. */
struct tally {
    void *tag;
    const struct half *kernel, *user;
    int64_t time, samples;
};

/* A thread's latest samples, in time order. */
struct queue {
    ETL_VECTOR(struct tally) samples;
    const struct etl_thread *thread;
};

struct etl_stacks {
    struct etl_pool *pool;
    struct etl_machine *machine;
    struct etl_dict interned;
    struct etl_map queues_by_thread, open_keys, tallies_by_stack;
    ETL_VECTOR(struct queue *) queues;
    ETL_VECTOR(struct tally *) tallies; /* those from tally_count on are spare */
    ETL_VECTOR(struct half *) defined_keys;
    ETL_VECTOR(uint64_t) addresses;
    size_t tally_count, compact_at;
    int64_t references, resolved;
};

struct etl_stacks *etl_stacks_new(struct etl_pool *pool, struct etl_machine *machine)
{
    struct etl_stacks *stacks = ETL_NEW(pool, struct etl_stacks);

    stacks->pool = pool;
    stacks->machine = machine;
    stacks->compact_at = LEAST_TO_COMPACT;
    return stacks;
}

static void resolve(struct tally *tally)
{
    if (tally->kernel && tally->kernel->definition)
        tally->kernel = tally->kernel->definition;
    if (tally->user && tally->user->definition)
        tally->user = tally->user->definition;
}

/* Three pointers share a key of two numbers. A clash only leaves a stack in two tallies. */
static void count(struct etl_stacks *stacks, struct tally sample)
{
    uint64_t halves;
    struct tally *tally;

    resolve(&sample);
    halves = (uintptr_t)sample.kernel * UINT64_C(0x9E3779B97F4A7C15) + (uintptr_t)sample.user;
    tally = etl_map_get(&stacks->tallies_by_stack, (uintptr_t)sample.tag, halves);
    if (tally && tally->kernel == sample.kernel && tally->user == sample.user) {
        tally->samples += sample.samples;
        tally->time = etl_min(tally->time, sample.time);
        return;
    }
    if (stacks->tally_count == stacks->tallies.count)
        *ETL_PUSH(stacks->pool, &stacks->tallies) = ETL_NEW(stacks->pool, struct tally);
    tally = stacks->tallies.items[stacks->tally_count++];
    *tally = sample;
    etl_map_put(&stacks->tallies_by_stack, stacks->pool, (uintptr_t)sample.tag, halves, tally);
}

/*
 * Forgets the defined keys and merges the tallies that they kept apart, so memory follows stacks.
 */
static void compact(struct etl_stacks *stacks)
{
    size_t old_count = stacks->tally_count, waiting = 0;

    etl_pool_release(stacks->pool, stacks->tallies_by_stack.slots);
    stacks->tallies_by_stack = (struct etl_map){0};
    stacks->tally_count = 0;
    for (size_t i = 0; i < old_count; i++)
        count(stacks, *stacks->tallies.items[i]);
    for (size_t i = 0; i < stacks->queues.count; i++) {
        struct queue *queue = stacks->queues.items[i];

        for (size_t j = 0; j < queue->samples.count; j++)
            resolve(&queue->samples.items[j]);
        waiting += 1 + queue->samples.count;
    }
    for (size_t i = 0; i < stacks->defined_keys.count; i++)
        etl_pool_release(stacks->pool, stacks->defined_keys.items[i]);
    stacks->defined_keys.count = 0;
    stacks->compact_at = 2 * (stacks->tally_count + waiting) + LEAST_TO_COMPACT;
}

/* Each processor has an idle thread of its own, and all are thread 0. */
static struct queue *queue_of(struct etl_stacks *stacks, uint32_t tid, unsigned cpu, int64_t time)
{
    const struct etl_thread *thread = tid ? etl_machine_thread(stacks->machine, tid, time) : NULL;
    struct queue *queue = etl_map_get(&stacks->queues_by_thread, (uintptr_t)thread, tid ? 0 : cpu);

    if (!queue) {
        queue = ETL_NEW(stacks->pool, struct queue);
        queue->thread = thread;
        *ETL_PUSH(stacks->pool, &stacks->queues) = queue;
        etl_map_put(&stacks->queues_by_thread, stacks->pool, (uintptr_t)thread, tid ? 0 : cpu,
                    queue);
    }
    return queue;
}

static bool awaits_user_half(const struct queue *queue, const struct tally *sample)
{
    const struct etl_thread *thread = queue->thread;

    return sample->kernel && !sample->user && thread &&
           !(thread->process && thread->process->pid == SYSTEM_PID);
}

static void count_oldest(struct etl_stacks *stacks, struct queue *queue, size_t how_many)
{
    for (size_t i = 0; i < how_many; i++)
        count(stacks, queue->samples.items[i]);
    queue->samples.count -= how_many;
    memmove(queue->samples.items, queue->samples.items + how_many,
            queue->samples.count * sizeof *queue->samples.items);
}

void etl_stacks_add_sample(struct etl_stacks *stacks, const struct etl_record *record, uint32_t tid,
                           void *tag)
{
    struct queue *queue = queue_of(stacks, tid, record->cpu, record->time);
    size_t done = queue->samples.count == MOST_WAITING ? MOST_WAITING / 2 : 0;

    while (done + RECENT_SAMPLES <= queue->samples.count &&
           !awaits_user_half(queue, &queue->samples.items[done]))
        done++;
    if (done)
        count_oldest(stacks, queue, done);
    *ETL_PUSH(stacks->pool, &queue->samples) =
        (struct tally){.tag = tag, .time = record->time, .samples = 1};
}

static const struct half *intern(struct etl_stacks *stacks, const uint64_t *addresses,
                                 size_t address_count)
{
    struct etl_dict_entry *entry;
    struct half *half;

    if (!address_count)
        return NULL;
    entry = etl_dict_enter(&stacks->interned, stacks->pool, addresses,
                           address_count * sizeof *addresses);
    if (!entry->value) {
        entry->value = half = ETL_NEW(stacks->pool, struct half);
        half->frames = (struct etl_frames){(const void *)entry->key, address_count};
    }
    return entry->value;
}

static struct etl_frames read_frames(struct etl_stacks *stacks, struct etl_span stored,
                                     size_t pointer_size)
{
    size_t address_count = stored.size / pointer_size;

    ETL_RESERVE(stacks->pool, &stacks->addresses, address_count + 1);
    for (size_t i = 0; i < address_count; i++)
        stacks->addresses.items[i] = etl_pointer(stored.data + i * pointer_size, pointer_size);
    return (struct etl_frames){stacks->addresses.items, address_count};
}

static const struct half *refer_to_key(struct etl_stacks *stacks, uint64_t key)
{
    struct half *use = etl_map_get(&stacks->open_keys, key, 0);

    if (!use) {
        use = etl_pool_resize(stacks->pool, NULL, 1, sizeof *use);
        *use = (struct half){0};
        etl_map_put(&stacks->open_keys, stacks->pool, key, 0, use);
    }
    use->references++;
    stacks->references++;
    return use;
}

static void define_key(struct etl_stacks *stacks, const struct etl_stack_view *view,
                       size_t pointer_size)
{
    struct half *use = etl_map_remove(&stacks->open_keys, view->key, 0);
    struct etl_frames frames;

    if (!use)
        return;
    frames = read_frames(stacks, view->frames, pointer_size);
    use->definition = frames.count ? intern(stacks, frames.addresses, frames.count) : &no_frames;
    stacks->resolved += use->references;
    *ETL_PUSH(stacks->pool, &stacks->defined_keys) = use;
    if (stacks->tally_count + stacks->defined_keys.count >= stacks->compact_at)
        compact(stacks);
}

static struct tally *sample_at(const struct queue *queue, int64_t time)
{
    size_t after = queue->samples.count;

    while (after && queue->samples.items[after - 1].time > time)
        after--;
    return after && queue->samples.items[after - 1].time == time ? &queue->samples.items[after - 1]
                                                                 : NULL;
}

static bool last_awaits_user_half(const struct queue *queue)
{
    return queue->samples.count &&
           awaits_user_half(queue, &queue->samples.items[queue->samples.count - 1]);
}

/*
 * One that was delayed until the thread left the kernel holds for all its samples since it entered.
 * One that was taken on the spot shows that those will get none.
 */
static void give_user_half(struct queue *queue, struct tally *owner, const struct half *user,
                           bool is_delayed)
{
    for (size_t i = queue->samples.count; i-- && !queue->samples.items[i].user;) {
        if (queue->samples.items[i].kernel)
            queue->samples.items[i].user = is_delayed ? user : &no_frames;
    }
    if (owner)
        owner->user = user;
}

/* The frames of other events are not kept, unless a sample needs them. */
static void give_frames(struct etl_stacks *stacks, struct queue *queue, struct tally *owner,
                        const struct etl_stack_view *view, size_t pointer_size)
{
    struct etl_frames frames;
    size_t in_kernel = 0;

    if (!owner && !last_awaits_user_half(queue))
        return;
    frames = read_frames(stacks, view->frames, pointer_size);
    while (in_kernel < frames.count &&
           etl_is_kernel_address(frames.addresses[in_kernel], pointer_size))
        in_kernel++;
    if (owner && !owner->kernel)
        owner->kernel = intern(stacks, frames.addresses, in_kernel);
    if (in_kernel < frames.count)
        give_user_half(queue, owner,
                       intern(stacks, frames.addresses + in_kernel, frames.count - in_kernel),
                       !in_kernel && (!owner || owner->kernel));
}

bool etl_stacks_add_record(struct etl_stacks *stacks, const struct etl_record *record)
{
    struct etl_stack_view view;
    const struct half *use;
    struct queue *queue;
    struct tally *owner;

    if (!etl_view_stack(record, &view))
        return false;
    if (record->hook == ETL_HOOK_STACK_KEY_EVICTED || record->hook == ETL_HOOK_STACK_KEY_RUNDOWN) {
        define_key(stacks, &view, record->pointer_size);
        return true;
    }
    queue = queue_of(stacks, view.tid, record->cpu, view.time);
    owner = sample_at(queue, view.time);
    if (record->hook == ETL_HOOK_STACK) {
        give_frames(stacks, queue, owner, &view, record->pointer_size);
        return true;
    }
    use = refer_to_key(stacks, view.key);
    if (record->hook == ETL_HOOK_USER_STACK_KEY)
        give_user_half(queue, owner, use, !owner || owner->kernel);
    else if (owner && !owner->kernel)
        owner->kernel = use;
    return true;
}

static struct etl_frames frames_of(const struct half *half)
{
    return half ? half->frames : (struct etl_frames){0};
}

struct etl_stack_totals etl_stacks_finish(struct etl_stacks *stacks)
{
    struct etl_stack_count *counts;

    for (size_t i = 0; i < stacks->queues.count; i++) {
        struct queue *queue = stacks->queues.items[i];

        if (queue->samples.count)
            count_oldest(stacks, queue, queue->samples.count);
    }
    compact(stacks);
    counts = etl_pool_array(stacks->pool, stacks->tally_count, sizeof *counts);
    for (size_t i = 0; i < stacks->tally_count; i++) {
        const struct tally *tally = stacks->tallies.items[i];

        counts[i] = (struct etl_stack_count){tally->tag, frames_of(tally->kernel),
                                             frames_of(tally->user), tally->time, tally->samples};
    }
    return (struct etl_stack_totals){counts, stacks->tally_count, stacks->references,
                                     stacks->resolved};
}
