// Which header of Thrust or OpenCV declares a name that older releases brought in unasked. Each is empty for any other.
#pragma once

#include "log/log.h"

namespace gpumake {

std::string thrust_header_for(const std::string& name);
// Below opencv2/.
std::string_view old_opencv_header_for(const Message& error);

}  // namespace gpumake
