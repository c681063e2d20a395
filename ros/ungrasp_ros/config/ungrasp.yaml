# Copy this, and give the copy to the launch file as params_file. The guide lists the parameters.
/**/ungrasp:
  ros__parameters:
    flange: false
    limits:
      speed: 0.25
