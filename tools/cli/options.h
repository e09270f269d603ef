/* The options that a command takes, and the parser of its command line. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/command.h"

#define MAX_WORST 1000000

extern const struct option format_option;
extern const struct option help_option;

/* A command's option at `index`, or NULL past the last: its own, then the common ones. */
const struct option *command_option(const struct command *command, size_t index);

/* The option of that name among them, or NULL. */
const struct option *command_find_option(const struct command *command, const char *name);

/* The common_options bit of an option that commands share, or 0. */
unsigned common_group(const char *name);

/*
 * Parses the arguments after the command's name. Returns an etl_status; free the call either way.
 */
int call_parse(struct call *call, const struct command *command, char **arguments,
               struct etl_error *error);

void call_free(struct call *call);

#endif
