package net.minecraft.world.level.entity;

import java.util.function.Consumer;
import net.minecraft.world.entity.Entity;

public interface EntityTickList {
  void forEach(Consumer<Entity> action);
}
