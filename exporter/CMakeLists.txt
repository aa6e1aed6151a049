sloprobe_layer(exporter
  PUBLIC sloprobe_monitor PkgConfig::prometheus
  PRIVATE absl::strings nlohmann_json::nlohmann_json OpenSSL::SSL PkgConfig::crypt ZLIB::ZLIB)

file(GLOB page_files CONFIGURE_DEPENDS status/page/*)
sloprobe_embed_files(sloprobe_exporter status_page ${page_files})
