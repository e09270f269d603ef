/* What can be done with an event away from its cursor. */
#include "trace/trace.h"

/* A provider's GUID lies in the record, unless it is that of a kernel class. */
static const struct etl_guid *guid_in_copy(const struct etl_event *event,
                                           const struct etl_guid *guid, const uint8_t *record)
{
    uintptr_t offset = (uintptr_t)guid - (uintptr_t)event->record;

    return offset < event->record_size ? etl_guid_at(record + offset) : guid;
}

size_t etl_event_copy(const struct etl_event *event, void *memory, size_t size)
{
    size_t needed = etl_align8(sizeof *event + event->record_size);
    struct etl_event *copy = memory;

    if (needed > size)
        return needed;
    *copy = *event;
    copy->record = memcpy(copy + 1, event->record, event->record_size);
    copy->payload = copy->record + (event->payload - event->record);
    copy->provider = guid_in_copy(event, event->provider, copy->record);
    copy->activity = guid_in_copy(event, event->activity, copy->record);
    return needed;
}
