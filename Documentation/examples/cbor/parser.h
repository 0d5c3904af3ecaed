/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CBOR_PARSER_H
#define _CBOR_PARSER_H

#include <linux/types.h>

struct cbor_parser {
	const u8 *data;
	size_t size;
	size_t at;
};

/* Returns if the data is exactly one well-formed item, and panics if not. */
void cbor_parse(struct cbor_parser *p);

#endif /* _CBOR_PARSER_H */
