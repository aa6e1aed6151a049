sloprobe_layer(prober
  PUBLIC sloprobe_config Boost::headers CURL::libcurl OpenSSL::SSL
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::brotli PkgConfig::cares PkgConfig::ldns
          PkgConfig::psl protozero ZLIB::ZLIB)
