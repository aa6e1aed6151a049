sloprobe_layer(exporter
  PUBLIC sloprobe_monitor PkgConfig::prometheus
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::crypt ZLIB::ZLIB)
