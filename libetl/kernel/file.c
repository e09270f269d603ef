#include "kernel/file.h"

enum {
    FIRST_OPCODE = 64,
    FIRST_PATH_OPCODE = 79,
    FIRST_ID = 12,
    FIRST_PATH_ID = 26,
    NEW_FILE_ID = 30
};

static void identify(unsigned number, bool is_provider, struct etl_file_view *view)
{
    static const enum etl_file_op with_path[] = {ETL_FILE_DELETE, ETL_FILE_RENAME, ETL_FILE_LINK};
    unsigned first_path = is_provider ? FIRST_PATH_ID : FIRST_PATH_OPCODE;

    view->is_second_form = number >= first_path;
    if (!view->is_second_form)
        view->op = (enum etl_file_op)(number - (is_provider ? FIRST_ID : FIRST_OPCODE));
    else
        view->op = number == NEW_FILE_ID ? ETL_FILE_OPEN : with_path[number - first_path];
}

static bool has_information(enum etl_file_op op)
{
    return op == ETL_FILE_SET_INFO || op == ETL_FILE_DELETE || op == ETL_FILE_RENAME ||
           op == ETL_FILE_QUERY_INFO || op == ETL_FILE_CONTROL || op == ETL_FILE_LINK;
}

/*
 * Windows 7 has a pointer-sized thread id after the IRP; later ones have 32 bits after the
 * pointers.
 */
static void take_ids(struct etl_bytes *bytes, size_t pointer, bool is_windows7,
                     struct etl_file_view *view)
{
    view->irp = etl_take_pointer(bytes, pointer);
    if (is_windows7)
        view->tid = (uint32_t)etl_take_pointer(bytes, pointer);
    view->object = etl_take_pointer(bytes, pointer);
    if (view->op != ETL_FILE_OPEN)
        view->key = etl_take_pointer(bytes, pointer);
    if (has_information(view->op))
        etl_take(bytes, pointer);
    if (!is_windows7)
        view->tid = etl_take_u32(bytes);
}

bool etl_view_file(const struct etl_record *record, struct etl_file_view *view)
{
    struct etl_bytes bytes = etl_record_bytes(record);
    bool is_provider = record->hook >> 8 == ETL_GROUP_KERNEL_FILE, moves_data;

    *view = (struct etl_file_view){0};
    identify(record->hook & 0xFFu, is_provider, view);
    moves_data = view->op == ETL_FILE_READ || view->op == ETL_FILE_WRITE;
    if (moves_data)
        view->offset = etl_take_u64(&bytes);
    take_ids(&bytes, record->pointer_size, record->version < (is_provider ? 1 : 3), view);
    if (moves_data) {
        view->size = etl_take_u32(&bytes);
    } else if (view->op == ETL_FILE_OPEN || view->op == ETL_FILE_LIST ||
               view->op == ETL_FILE_NOTIFY) {
        etl_take(&bytes, 12);
        view->path = etl_take_wstr(&bytes);
    } else if (view->is_second_form) {
        etl_take(&bytes, 4);
        view->path = etl_take_wstr(&bytes);
    }
    return !bytes.overrun;
}

bool etl_view_file_end(const struct etl_record *record, struct etl_file_end_view *view)
{
    struct etl_bytes bytes = etl_record_bytes(record);

    view->irp = etl_take_pointer(&bytes, record->pointer_size);
    view->information = etl_take_pointer(&bytes, record->pointer_size);
    view->status = etl_take_u32(&bytes);
    return !bytes.overrun;
}
