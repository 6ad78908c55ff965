find_program(PROTOC protoc REQUIRED)
find_program(NANOPB_PLUGIN protoc-gen-nanopb REQUIRED)
find_library(NANOPB_LIBRARY libprotobuf-nanopb.a REQUIRED)

# Only the generated header is used, for its field numbers and constants.
add_custom_command(OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/perfetto.pb.h DEPENDS perfetto.proto
  COMMAND ${PROTOC} --plugin=${NANOPB_PLUGIN} --nanopb_out=${CMAKE_CURRENT_BINARY_DIR}
          -I ${CMAKE_CURRENT_SOURCE_DIR} perfetto.proto)
add_library(gs_formats OBJECT
  chrome.c counter_tracks.c csv.c json_arguments.c jsonl.c perfetto.c perfetto_arguments.c perfetto_stages.c
  protobuf.c rows.c things.c timeline.c ${CMAKE_CURRENT_BINARY_DIR}/perfetto.pb.h)
target_include_directories(gs_formats SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

target_sources(gs_core PRIVATE $<TARGET_OBJECTS:gs_formats>)
target_link_libraries(gs_core PUBLIC ${NANOPB_LIBRARY})
