<?xml version="1.0" encoding="UTF-8"?>
<!-- The layout of the real server's console. -->
<Configuration status="WARN" shutdownHook="disable">
  <Properties>
    <!-- The default for the system property of this name. -->
    <Property name="standin.logPattern">[%d{HH:mm:ss}] [%t/%level]: %msg{nolookups}</Property>
  </Properties>
  <Appenders>
    <Console name="SysOut" target="SYSTEM_OUT">
      <PatternLayout pattern="${sys:standin.logPattern}%n"/>
    </Console>
    <File name="File" fileName="logs/latest.log" append="false">
      <PatternLayout pattern="[%d{HH:mm:ss}] [%t/%level]: %msg{nolookups}%n"/>
    </File>
  </Appenders>
  <Loggers>
    <Root level="info">
      <AppenderRef ref="SysOut"/>
      <AppenderRef ref="File"/>
    </Root>
  </Loggers>
</Configuration>
