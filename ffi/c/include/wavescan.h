/* wavescan: finds the dispatches in AMD GPU thread traces, cuts them out, and decodes their waves. C99.
 * This header includes all of libwavescan. Each part can also be included alone. */
#ifndef WAVESCAN_H
#define WAVESCAN_H

#include "wavescan_common.h"  /* The rules of the whole interface; errors, options, records and GPUs. */
#include "wavescan_packets.h" /* AQL, PM4 and command buffers. */
#include "wavescan_samples.h" /* PC samples. */
#include "wavescan_traces.h"  /* Detect, scan and cut. */
#include "wavescan_waves.h"   /* Decode. */

#endif
