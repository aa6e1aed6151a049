sloprobe_layer(exporter
  PUBLIC sloprobe_monitor PkgConfig::prometheus
  PRIVATE absl::strings nlohmann_json::nlohmann_json OpenSSL::SSL PkgConfig::crypt ZLIB::ZLIB)

# status/page/app.js becomes embedded::status_app_js.
file(GLOB page_files CONFIGURE_DEPENDS status/page/*)
foreach(file IN LISTS page_files)
  cmake_path(GET file FILENAME name)
  string(MAKE_C_IDENTIFIER status_${name} symbol)
  sloprobe_embed(sloprobe_exporter ${symbol} ${file})
endforeach()
