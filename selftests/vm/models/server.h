/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the server share. Chip models need only device.h. */
#ifndef SERVER_H
#define SERVER_H

#include "device.h"

/* device.c */
extern bool unplugged;
void set_unplugged(bool on);
void advance(void);
uint64_t awake_ns(void);
void bar_read(uint32_t bar, uint32_t offset, uint8_t *data, uint32_t size);
void bar_write(uint32_t bar, uint32_t offset, const uint8_t *data, uint32_t size);

/* jobs.c */
void set_bypass(bool on);
uint64_t ns_to_next_job_end(uint64_t at_most);

/* pci.c */
extern int bar_fds[6];
void pci_init(void);
bool in_d3(void);
void config_read(uint32_t offset, uint8_t *data, uint32_t size);
void config_write(uint32_t offset, const uint8_t *data, uint32_t size);

/* truth.c */
uint32_t forbidden_reads(void);
uint32_t truth_read(uint32_t word);
void control_write(uint32_t word, uint32_t value);
uint32_t with_faults(uint32_t offset, uint32_t value);

/* vfio-user.c */
void write_msi(void);
int vfio_user_accept(const char *path);
bool vfio_user_serve(int peer);

#endif
