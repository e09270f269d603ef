/* Events with the elements of tracerpt's XML. */
#include "dump/tracerpt.h"
#include "output/escape.h"

#define EVENT_NAMESPACE "http://schemas.microsoft.com/win/2004/08/events/event"
#define TRACE_NAMESPACE "http://schemas.microsoft.com/win/2004/08/events/trace"
#define KERNEL_PROVIDER_GUID "{9e814aad-3204-11d2-9a82-006008a86939}"
#define KERNEL_PROVIDER_NAME "MSNT_SystemTrace"

enum { ERROR_SCHEMA_NOT_FOUND = 15003, ERROR_INVALID_DATA = 15005 };

static void put_root(struct writer *out, struct print_options options)
{
    (void)options;
    put_text(out, "<Events>\n");
}

/* Leaves the element out if `text` is NULL. */
static void put_element(struct writer *out, const char *name, const char *text)
{
    if (!text)
        return;
    put_text(out, "\t\t<");
    put_text(out, name);
    put_char(out, '>');
    put_xml(out, text);
    put_text(out, "</");
    put_text(out, name);
    put_text(out, ">\n");
}

static void put_number_after(struct writer *out, const char *markup, uint64_t number)
{
    put_text(out, markup);
    put_unsigned(out, number);
}

static void put_provider(struct writer *out, const struct printer *printer)
{
    const struct etl_event *event = printer->event;

    put_text(out, "\t\t<Provider ");
    if (!has_class(event) && printer->decoded->names->provider) {
        put_text(out, "Name=\"");
        put_xml(out, printer->decoded->names->provider);
        put_text(out, "\" ");
    }
    put_text(out, "Guid=\"");
    if (event->kind == ETL_EVENT_KERNEL)
        put_text(out, KERNEL_PROVIDER_GUID);
    else
        put_braced_guid(out, event->provider);
    put_text(out, "\" />\n");
}

static void put_descriptor(struct writer *out, const struct etl_event *event)
{
    put_number_after(out, "\t\t<EventID>", event->id);
    put_number_after(out, "</EventID>\n\t\t<Version>", event->version);
    put_number_after(out, "</Version>\n\t\t<Level>", event->level);
    put_number_after(out, "</Level>\n\t\t<Task>", event->task);
    put_number_after(out, "</Task>\n\t\t<Opcode>", event->opcode);
    put_text(out, "</Opcode>\n\t\t<Keywords>");
    put_upper_hex(out, event->keywords, 1);
    put_text(out, "</Keywords>\n");
}

static void put_correlation(struct writer *out, const struct etl_event *event)
{
    put_text(out, "\t\t<Correlation ActivityID=\"");
    put_braced_guid(out, event->activity);
    if (related_activity(event)) {
        put_text(out, "\" RelatedActivityID=\"");
        put_braced_guid(out, related_activity(event));
    }
    put_text(out, "\" />\n");
}

static void put_system(struct writer *out, struct printer *printer)
{
    const struct etl_event *event = printer->event;
    const char *channel = printer->decoded->names->channel;
    struct span time = printer_time(printer);

    put_text(out, "\t<System>\n");
    put_provider(out, printer);
    put_descriptor(out, event);
    put_text(out, "\t\t<TimeCreated SystemTime=\"");
    put_bytes(out, time.text, time.length - strlen("Z"));
    put_text(out, "00+00:00\" />\n");
    put_correlation(out, event);
    put_number_after(out, "\t\t<Execution ProcessID=\"", event->pid);
    put_number_after(out, "\" ThreadID=\"", event->tid);
    put_number_after(out, "\" ProcessorID=\"", event->cpu);
    put_number_after(out, "\" KernelTime=\"", cpu_ms(event, event->kernel_time));
    put_number_after(out, "\" UserTime=\"", cpu_ms(event, event->user_time));
    put_text(out, "\" />\n");
    put_element(out, "Channel", channel ? channel : "");
    put_text(out, "\t\t<Computer />\n\t</System>\n");
}

static void put_data(struct writer *out, struct printer *printer, const struct etl_field *first);

static void put_datum(struct writer *out, struct printer *printer, const struct etl_field *field)
{
    bool complex = field->type == ETL_FIELD_STRUCT;

    put_text(out, complex ? "\t\t<ComplexData Name=\"" : "\t\t<Data Name=\"");
    put_xml(out, field->name);
    put_text(out, complex ? "\">\n" : "\">");
    if (complex) {
        put_data(out, printer, field->first);
    } else if (is_plain_value(field)) {
        put_plain_value(out, printer, field);
    } else {
        struct span value = printer_value(printer, field);

        put_xml_span(out, value.text, value.length);
    }
    put_text(out, complex ? "\t\t</ComplexData>\n" : "</Data>\n");
}

/* An array repeats its element. */
static void put_data(struct writer *out, struct printer *printer, const struct etl_field *first)
{
    for (const struct etl_field *field = first; field; field = field->next) {
        if (field->type == ETL_FIELD_ARRAY)
            put_data(out, printer, field->first);
        else
            put_datum(out, printer, field);
    }
}

static void put_payload(struct writer *out, struct printer *printer)
{
    const struct etl_decoded *decoded = printer->decoded;
    bool known = decoded->names->source != ETL_SCHEMA_NONE;

    if (known) {
        put_text(out, "\t<EventData>\n");
        put_data(out, printer, decoded->first);
        put_text(out, "\t</EventData>\n");
    }
    if (known && !decoded->missing && !decoded->rest_size)
        return;
    put_format(out, "\t<ProcessingErrorData>\n\t\t<ErrorCode>%d</ErrorCode>\n",
               known ? ERROR_INVALID_DATA : ERROR_SCHEMA_NOT_FOUND);
    put_element(out, "DataItemName", decoded->missing ? decoded->missing : "");
    put_text(out, "\t\t<EventPayload>");
    put_upper_hex_bytes(out, printer->event->payload, printer->event->payload_size);
    put_text(out, "</EventPayload>\n\t</ProcessingErrorData>\n");
}

static void put_keywords(struct writer *out, const char *names)
{
    if (!names)
        return;
    put_text(out, "\t\t<Keywords>\n");
    do {
        size_t length = strcspn(names, "|");

        put_text(out, "\t\t\t<Keyword>");
        put_xml_span(out, names, length);
        put_text(out, "</Keyword>\n");
        names += length;
    } while (*names++);
    put_text(out, "\t\t</Keywords>\n");
}

static void put_provider_names(struct writer *out, struct printer *printer)
{
    const struct etl_names *names = printer->decoded->names;

    put_element(out, "Level", names->level);
    put_element(out, "Opcode", names->opcode);
    put_keywords(out, names->keywords);
    put_element(out, "Task", names->source == ETL_SCHEMA_TRACELOGGING ? names->event : names->task);
    put_element(out, "Message", printer_message(printer).text);
    put_element(out, "Channel", names->channel);
    put_element(out, "Provider", names->provider);
}

static void put_class_names(struct writer *out, const struct printer *printer)
{
    const char *class_name = printer->decoded->names->provider;

    put_element(out, "Opcode", opcode_name(printer));
    if (printer->event->kind == ETL_EVENT_KERNEL)
        put_element(out, "Provider", KERNEL_PROVIDER_NAME);
    if (class_name) {
        put_text(out, "\t\t<EventName xmlns=\"" TRACE_NAMESPACE "\">");
        put_xml(out, class_name);
        put_text(out, "</EventName>\n");
    }
}

static void put_event(struct writer *out, struct printer *printer)
{
    put_text(out, "<Event xmlns=\"" EVENT_NAMESPACE "\">\n");
    put_system(out, printer);
    put_payload(out, printer);
    put_text(out, "\t<RenderingInfo Culture=\"en-US\">\n");
    if (has_class(printer->event))
        put_class_names(out, printer);
    else
        put_provider_names(out, printer);
    put_text(out, "\t</RenderingInfo>\n");
    if (has_class(printer->event)) {
        put_text(out, "\t<ExtendedTracingInfo xmlns=\"" TRACE_NAMESPACE "\">\n\t\t<EventGuid>");
        put_braced_guid(out, printer->event->provider);
        put_text(out, "</EventGuid>\n\t</ExtendedTracingInfo>\n");
    }
    put_text(out, "</Event>\n");
}

const struct event_format tracerpt_xml_events = {
    .begin = put_root, .event = put_event, .end = "</Events>\n"};
