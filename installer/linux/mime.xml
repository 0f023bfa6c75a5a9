<?xml version="1.0" encoding="UTF-8"?>
<!-- Both are zip files, but are not declared so: an archive manager would then compete to open them. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-gems-study">
    <comment>GEMS study</comment>
    <icon name="gems-app"/>
    <glob pattern="*.gemsstudy"/>
  </mime-type>
  <mime-type type="application/x-gems-model">
    <comment>GEMS model</comment>
    <icon name="gems-app"/>
    <glob pattern="*.gemsmodel"/>
  </mime-type>
</mime-info>
