# Sandy Bridge. docs/oa.md describes the form.
# Word 0 is the report's id. Words 1 and 2 hold the timestamp, whose low half is enough for differences.
report_bytes: 128
timestamp_word: 1
timestamp_hz: 12500000
counters:
  # Each group of eight words runs backwards.
  A0: {word: 7, name: core array active}
  A1: {word: 6, name: core array stalled}
  A2: {word: 5, name: vertex shader active time}
  A3: {word: 4, name: vertex shader stall time}
  A4: {word: 3, name: vertex shader core stall time}
  A5: {word: 15, name: vertex shader threads loaded}
  A6: {word: 14, name: vertex shader time ready but not running}
  A7: {word: 13, name: geometry shader active time}
  A8: {word: 12, name: geometry shader stall time}
  A9: {word: 11, name: geometry shader core stall time}
  A10: {word: 10, name: geometry shader threads loaded}
  A11: {word: 9, name: geometry shader time ready but not running}
  A12: {word: 8, name: pixel shader active time}
  A13: {word: 23, name: pixel shader stall time}
  A14: {word: 22, name: pixel shader core stall time}
  A15: {word: 21, name: pixel shader threads loaded}
  A16: {word: 20, name: pixel shader time ready but not running}
  A17: {word: 19, name: early Z pixels passing}
  A18: {word: 18, name: early Z pixels failing}
  A19: {word: 17, name: early stencil pixels passing}
  A20: {word: 16, name: early stencil pixels failing}
  A21: {word: 31, name: pixels killed}
  A22: {word: 30, name: pixels failing the alpha test}
  A23: {word: 29, name: pixels failing stencil after the pixel shader}
  A24: {word: 28, name: pixels failing Z after the pixel shader}
  A25: {word: 27, name: pixels or samples written}
  A26: {word: 26, name: GPU busy}
  A27: {word: 25, name: clipper active and not stalled}
  A28: {word: 24, name: strips-and-fans unit active and stalled}
