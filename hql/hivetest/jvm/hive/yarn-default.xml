<!-- Shadows Hadoop's hundreds of defaults, which each task would parse and copy. Its code has them too. -->
<configuration/>
