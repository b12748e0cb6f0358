/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What cbor.c has of libcbor's interface, for "./configure --builtin-cbor". */
#ifndef BUILTIN_CBOR_H
#define BUILTIN_CBOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The release whose types these are. */
#define CBOR_MAJOR_VERSION 0
#define CBOR_MINOR_VERSION 10

typedef const unsigned char *cbor_data;
typedef void (*cbor_simple_callback)(void *context);

struct cbor_callbacks {
	void (*uint8)(void *, uint8_t), (*negint8)(void *, uint8_t);
	void (*uint16)(void *, uint16_t), (*negint16)(void *, uint16_t);
	void (*uint32)(void *, uint32_t), (*negint32)(void *, uint32_t);
	void (*uint64)(void *, uint64_t), (*negint64)(void *, uint64_t);
	void (*array_start)(void *, uint64_t), (*map_start)(void *, uint64_t);
	void (*tag)(void *, uint64_t);
	void (*string)(void *, cbor_data, uint64_t), (*byte_string)(void *, cbor_data, uint64_t);
	void (*float2)(void *, float), (*float4)(void *, float), (*float8)(void *, double);
	void (*boolean)(void *, bool);
	cbor_simple_callback string_start, byte_string_start, indef_array_start, indef_map_start;
	cbor_simple_callback indef_break, null, undefined;
};

struct cbor_decoder_result {
	size_t read;
	enum {
		CBOR_DECODER_FINISHED,
		CBOR_DECODER_NEDATA,
		CBOR_DECODER_ERROR
	} status;
};

/* Each returns the bytes written, or 0 if they do not fit. */
size_t cbor_encode_uint(uint64_t number, unsigned char *to, size_t room);
size_t cbor_encode_negint(uint64_t number, unsigned char *to, size_t room);
size_t cbor_encode_bytestring_start(size_t length, unsigned char *to, size_t room);
size_t cbor_encode_string_start(size_t length, unsigned char *to, size_t room);
size_t cbor_encode_array_start(size_t count, unsigned char *to, size_t room);
size_t cbor_encode_indef_map_start(unsigned char *to, size_t room);
size_t cbor_encode_bool(bool truth, unsigned char *to, size_t room);
size_t cbor_encode_break(unsigned char *to, size_t room);

/* Reads the head of one item, or a whole string, and gives it to its callback. */
struct cbor_decoder_result cbor_stream_decode(cbor_data from, size_t size,
					      const struct cbor_callbacks *on, void *context);

void cbor_null_float2_callback(void *context, float value);
void cbor_null_float4_callback(void *context, float value);
void cbor_null_float8_callback(void *context, double value);
void cbor_null_null_callback(void *context);
void cbor_null_undefined_callback(void *context);

#endif
