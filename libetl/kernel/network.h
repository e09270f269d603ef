/*
 * A view of TCP and UDP events, from the kernel's classes and from
 * Microsoft-Windows-Kernel-Network.
 */
#ifndef ETL_KERNEL_NETWORK_H
#define ETL_KERNEL_NETWORK_H

#include "container/record.h"

/* An event has one number for IPv4, that plus 16 for IPv6, and in the provider plus 32 for UDP. */
#define ETL_IP_HOOKS(group, number) ETL_HOOK(group, number), ETL_HOOK(group, (number) + 16)
#define ETL_TCP_HOOKS(group) \
    ETL_IP_HOOKS(group, 10), ETL_IP_HOOKS(group, 11), ETL_IP_HOOKS(group, 12), \
        ETL_IP_HOOKS(group, 13), ETL_IP_HOOKS(group, 14), ETL_IP_HOOKS(group, 15)
#define ETL_NETWORK_HOOKS \
    ETL_TCP_HOOKS(ETL_GROUP_TCP), ETL_IP_HOOKS(ETL_GROUP_UDP, 10), \
        ETL_IP_HOOKS(ETL_GROUP_UDP, 11), ETL_TCP_HOOKS(ETL_GROUP_KERNEL_NETWORK), \
        ETL_IP_HOOKS(ETL_GROUP_KERNEL_NETWORK, 42), ETL_IP_HOOKS(ETL_GROUP_KERNEL_NETWORK, 43)

/* In the order of their numbers. */
enum etl_network_op {
    ETL_NETWORK_SEND,
    ETL_NETWORK_RECEIVE,
    ETL_NETWORK_CONNECT,
    ETL_NETWORK_DISCONNECT,
    ETL_NETWORK_RETRANSMIT,
    ETL_NETWORK_ACCEPT,
    ETL_NETWORK_OPS
};

struct etl_network_end {
    struct etl_span address; /* 4 or 16 bytes */
    uint16_t port;
};

struct etl_network_view {
    enum etl_network_op op;
    bool is_udp;
    uint32_t pid, size;
    struct etl_network_end local, remote;
};

/* Any of ETL_NETWORK_HOOKS. Version 0 of the classes gives false. */
bool etl_view_network(const struct etl_record *record, struct etl_network_view *view);

#endif
