/* The bystanders: the display, the mouse, a service with short-lived threads, and an updater. */
#include "builder/sample/story.h"

enum { WORKERS = 16, FIRST_WORKER_TID = 100000, WORKER_TIDS = 50000 };
enum { HOOK_OPEN_KEY = 0x090B, HOOK_QUERY_VALUE = 0x0910, HOOK_NAME_KEY = 0x0916 };

/* A device that wakes one thread at a steady rate. */
struct ticker {
    struct sim_device device;
    struct actor *listener;
    int64_t period, dpc_length;
};

struct service {
    struct actor workers[WORKERS];
    struct actor updater;
    int64_t next_update;
};

static void tick(void *context)
{
    struct ticker *ticker = context;
    struct simulator *simulator = ticker->listener->simulator;

    sim_wake(simulator, ticker->device.cpu, &ticker->listener->thread);
    ticker->device.isr_length = sim_between(simulator, US(3), US(16));
    ticker->device.dpc_length = sim_between(simulator, ticker->dpc_length / 3, ticker->dpc_length);
    sim_interrupt_after(simulator, ticker->period - simulator->now % ticker->period,
                        &ticker->device);
}

static void start_ticker(struct stage *stage, struct ticker description)
{
    struct ticker *ticker =
        etl_pool_copy(&stage->simulator->pool, &description, sizeof description);

    ticker->device.serve = tick;
    ticker->device.context = ticker;
    ticker->device.isr_length = US(8);
    ticker->device.dpc_length = ticker->dpc_length;
    sim_interrupt_after(stage->simulator, US(200), &ticker->device);
}

static int compose(void *context)
{
    struct actor *compositor = context, *renderer = compositor->part;

    sim_wake(compositor->simulator, compositor->thread.cpu, &renderer->thread);
    return work_then(compositor, US(600), US(1500), REASON_USER_REQUEST);
}

static int render(void *context)
{
    return work_then(context, MS(3), MS(11), REASON_USER_REQUEST);
}

static int move_pointer(void *context)
{
    return work_then(context, US(60), US(350), REASON_USER_REQUEST);
}

static void log_registry(const struct actor *actor, unsigned hook, uint32_t status,
                         const char *name)
{
    struct builder *builder = actor->simulator->builder;
    struct payload *out = builder_payload(builder);
    int64_t start = actor->simulator->now - sim_between(actor->simulator, US(1), US(9));

    PACK(out, "844p", builder_ticks(builder, start), status, 0,
         hook == HOOK_OPEN_KEY ? 0 : KERNEL(0x78000000));
    pack_wstr(out, name);
    log_as(actor, hook, 2, out);
}

static int update(void *context)
{
    static const char key[] = "\\REGISTRY\\MACHINE\\SOFTWARE\\Sample\\Updater";
    static const uint32_t not_found = 0xC0000034;
    struct actor *updater = context;

    switch (updater->turn++) {
    case 0:
        log_registry(updater, HOOK_NAME_KEY, 0, key);
        log_registry(updater, HOOK_OPEN_KEY, 0, key);
        return work_then(updater, US(50), US(90), SIM_GO_ON);
    case 1:
        log_registry(updater, HOOK_QUERY_VALUE, 0, "LastCheck");
        return work_then(updater, US(50), US(90), SIM_GO_ON);
    case 2:
        log_registry(updater, HOOK_QUERY_VALUE, not_found, "Proxy");
        return work_then(updater, MS(180), MS(220), SIM_GO_ON);
    default:
        describe_program(updater->stage->story, updater->thread.cpu, PID_UPDATER, LIFE_END);
        return SIM_EXIT;
    }
}

static int do_one_job(void *context)
{
    const struct actor *worker = context;

    worker->stage->story->short_threads++;
    return SIM_EXIT;
}

static void spawn(struct actor *parent, struct actor *child, const struct role *role)
{
    struct story *story = parent->stage->story;

    /* Ids come round again, as they do on Windows. */
    prepare_actor(child, parent->stage, role,
                  FIRST_WORKER_TID + 4 * (story->spawned++ % WORKER_TIDS));
    ADD(story->builder, thread, .time = parent->simulator->now, .cpu = parent->thread.cpu,
        .event = LIFE_START, .pid = role->pid, .tid = child->thread.tid,
        .start_address = IN_PROGRAM(role->pid, 0x1200));
    sim_wake(parent->simulator, parent->thread.cpu, &child->thread);
}

static int serve(void *context)
{
    struct actor *host = context;
    const struct story *story = host->stage->story;
    struct service *service = host->part;
    struct actor *worker = &service->workers[host->turn++ % WORKERS];

    if (host->stage->number == 0 && host->simulator->now >= service->next_update) {
        service->next_update += STORY_LENGTH;
        describe_program(host->stage->story, host->thread.cpu, PID_UPDATER, LIFE_START);
        spawn(host, &service->updater,
              &(struct role){PID_UPDATER, .priority = 8, .cpu = 1, .step = update});
    } else if (worker->thread.state == SIM_GONE) {
        spawn(host, worker, &(struct role){PID_SVCHOST, .priority = 8, .step = do_one_job});
    }
    return sleep_then_work(host,
                           story->short_threads < story->options->short_threads ? US(100) : MS(150),
                           US(20), US(60));
}

void stage_desktop(struct stage *stage)
{
    struct service *service = ETL_NEW(&stage->simulator->pool, struct service);
    struct actor *renderer =
        CAST(stage, PID_BROWSER, "Renderer", .priority = 8, .cpu = 3, .step = render);
    struct actor *compositor =
        CAST(stage, PID_DWM, "Compositor", .priority = 15, .step = compose, .part = renderer);
    struct actor *shell = CAST(stage, PID_EXPLORER, NULL, .priority = 10, .step = move_pointer);
    struct actor *host =
        CAST(stage, PID_SVCHOST, NULL, .priority = 9, .cpu = 1, .step = serve, .part = service);
    struct sim_device display = {stage_cpu(stage, 0), IN_DRIVER(DXGKRNL, 0x12C50),
                                 IN_DRIVER(DXGKRNL, 0x139A0), .vector = 0x91};
    struct sim_device mouse = {stage_cpu(stage, 3), IN_DRIVER(WDF, 0x5B10), IN_DRIVER(WDF, 0x5E70),
                               IN_DRIVER(USBXHCI, 0x9420), .vector = 0xA1};

    service->next_update = MS(2400);
    start_ticker(stage, (struct ticker){display, compositor, 16666700, US(95)});
    start_ticker(stage, (struct ticker){mouse, shell, US(32100), US(30)});
    sim_wake_after(stage->simulator, US(500), &host->thread);
}
